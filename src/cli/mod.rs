//! The command line. Public only for the binary's sake, and no part of the stable API.

mod serve;
mod token;

use std::io::Write;
use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// The run could not be done. clap uses the same code for bad arguments.
const FAILED: u8 = 2;

/// Solves two-player games on a row of valued stones, exactly.
#[derive(Parser)]
#[command(name = "stonegame", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the gRPC server
    Serve(serve::Args),
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Serve(args) => serve::run(args),
    };
    outcome.unwrap_or_else(|problems| {
        for problem in problems.lines() {
            let _ = writeln!(std::io::stderr(), "error: {problem}");
        }
        ExitCode::from(FAILED)
    })
}

/// `--threads`, or one for each core.
fn threads_or_cores(threads: Option<u16>) -> NonZeroUsize {
    let chosen = threads.and_then(|threads| NonZeroUsize::new(threads.into()));
    chosen.or_else(|| std::thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN)
}

fn wants_colour(is_terminal: bool) -> bool {
    is_terminal && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// A time such as `500ms` or `2m`, of at most a year so that a clock can always add it.
fn duration(text: &str) -> Result<std::time::Duration, String> {
    let duration = humantime::parse_duration(text).map_err(|error| error.to_string())?;
    if duration.as_secs() > 366 * 24 * 3600 {
        return Err("the longest time is a year".into());
    }
    Ok(duration)
}
