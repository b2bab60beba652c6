//! Real servers, and ways to talk to them. The benchmarks use this too.
#![allow(dead_code, unused_imports, reason = "tests and benchmarks each use a part")]

pub mod http1;
mod link;
mod raw;
mod requests;
mod server;
mod stock;

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub use link::*;
pub use raw::*;
pub use requests::*;
pub use server::*;
pub use stock::*;

pub mod pb {
    tonic::include_proto!("stonegame.v1");
}

pub const BINARY: &str = env!("CARGO_BIN_EXE_stonegame");

/// Only a hang should ever reach this.
pub const PATIENCE: Duration = Duration::from_secs(90);

pub async fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(2)).await;
    }
}

#[derive(Debug, PartialEq)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// The command with arguments split at spaces, and all three streams piped.
pub fn command(args: &str) -> Command {
    let mut command = Command::new(BINARY);
    command.args(args.split_whitespace()).env_remove("RUST_LOG");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub fn run(args: &str, stdin: &str) -> Ran {
    let mut child = command(args).spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    let stdin = stdin.to_owned();
    std::thread::spawn(move || pipe.write_all(stdin.as_bytes()));
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran {
        code: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in {text:?}");
    }
}
