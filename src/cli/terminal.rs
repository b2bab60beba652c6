//! Writing for a person.

use std::io::Write;
use std::process::ExitCode;

pub(super) fn print(text: &[u8]) -> Result<ExitCode, String> {
    std::io::stdout().write_all(text).map_or_else(write_failed, |()| Ok(ExitCode::SUCCESS))
}

/// A reader that has seen enough, such as `head`, is no failure.
pub(super) fn write_failed(error: std::io::Error) -> Result<ExitCode, String> {
    match error.kind() {
        std::io::ErrorKind::BrokenPipe => Ok(ExitCode::SUCCESS),
        _ => Err(format!("cannot write the output: {error}")),
    }
}

/// A user's text with whatever could steer a terminal spelled out.
pub(super) fn printable(text: &str) -> String {
    let is_unsafe =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .map(|c| if is_unsafe(c) { c.escape_default().to_string() } else { c.into() })
        .collect()
}

pub(super) fn wants_colour(is_terminal: bool) -> bool {
    is_terminal && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

pub(super) fn warn(warning: &str) {
    let _ = writeln!(std::io::stderr(), "warning: {}", printable(warning));
}
