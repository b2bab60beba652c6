//! The command line. Public only for the binary's sake, and no part of the stable API.

mod allocator;
mod explain;
mod game;
mod input;
mod machine;
mod serve;
mod signals;
mod solve;
mod token;

use std::io::Write;
use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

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
    /// Solve one row, or files of rows, in this process or through a server
    Solve(solve::Args),
    /// Show how one game goes: who takes what, mistakes, and the value of each move
    Explain(explain::Args),
    /// List the games and their rules
    Variants,
    /// Run the gRPC server
    Serve(serve::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    allocator::configure();
    let outcome = match Cli::parse().command {
        Command::Solve(args) => solve::run(args),
        Command::Explain(args) => explain::run(&args),
        Command::Variants => print(game::catalogue().as_bytes()),
        Command::Serve(args) => serve::run(args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "stonegame", &mut script);
            print(&script)
        }
    };
    outcome.unwrap_or_else(|problems| {
        for problem in problems.lines() {
            let _ = writeln!(std::io::stderr(), "error: {}", printable(problem));
        }
        ExitCode::from(FAILED)
    })
}

fn print(text: &[u8]) -> Result<ExitCode, String> {
    std::io::stdout().write_all(text).map_or_else(write_failed, |()| Ok(ExitCode::SUCCESS))
}

/// A reader that has seen enough, such as `head`, is no failure.
fn write_failed(error: std::io::Error) -> Result<ExitCode, String> {
    match error.kind() {
        std::io::ErrorKind::BrokenPipe => Ok(ExitCode::SUCCESS),
        _ => Err(format!("cannot write the output: {error}")),
    }
}

/// A user's text with whatever could steer a terminal spelled out.
fn printable(text: &str) -> String {
    let is_unsafe =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .map(|c| if is_unsafe(c) { c.escape_default().to_string() } else { c.into() })
        .collect()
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
