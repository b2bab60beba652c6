//! What the compilers on this machine can do. Each is asked once.

use std::ffi::OsString;
use std::fs;

use tokio::sync::OnceCell;

use super::languages::Language;
use super::program::{Program, scratch_folder};

/// Newer standards reserve names such as `data`, and drop functions, so older standards are tried next.
const NEWER_CPP: [&str; 2] = ["-std=gnu++2b", "-std=gnu++2a"];
const CPP_14: &str = "-std=gnu++14";
/// For a compiler that has no newer standard.
const CPP_17: &str = "-std=gnu++17";
const SANITIZER: &str = "-fsanitize=address -g1 -D_GLIBCXX_SANITIZE_VECTOR";
const ASSERTIONS: &str = "-D_GLIBCXX_ASSERTIONS";

#[derive(Default)]
pub(super) struct Toolchains {
    cpp_flags: OnceCell<Vec<String>>,
}

impl Toolchains {
    /// The flags to build with, to be tried in turn.
    pub(super) async fn attempts(&self, language: &Language) -> Result<Vec<String>, String> {
        if language.name != "C++" {
            return Ok(vec![String::new()]);
        }
        self.cpp_flags.get_or_try_init(cpp_flags).await.cloned()
    }
}

async fn cpp_flags() -> Result<Vec<String>, String> {
    let checks = if builds_and_runs(SANITIZER).await? { SANITIZER } else { ASSERTIONS };
    let mut standards = Vec::new();
    for standard in NEWER_CPP {
        if builds_and_runs(standard).await? {
            standards.push(standard);
        }
    }
    if standards.is_empty() && builds_and_runs(CPP_17).await? {
        standards.push(CPP_17);
    }
    standards.push(CPP_14);
    Ok(standards.into_iter().map(|standard| format!("{standard} {checks}")).collect())
}

/// A sanitizer may link, and yet not start under this kernel or these limits.
async fn builds_and_runs(flags: &str) -> Result<bool, String> {
    let folder = scratch_folder()?;
    fs::write(folder.path().join("probe.cpp"), "int main() {}")
        .map_err(|error| format!("cannot write to a scratch folder: {error}"))?;
    let build = format!("g++ {flags} -o probe.exe probe.cpp");
    let build = Vec::from_iter(build.split(' ').map(OsString::from));
    let run = vec![folder.path().join("probe.exe").into()];
    for command in [build, run] {
        if !Program::of_a_tool(&command, folder.path()).run(b"").await?.has_succeeded() {
            return Ok(false);
        }
    }
    Ok(true)
}
