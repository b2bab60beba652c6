//! The `stonegame` command.

fn main() -> std::process::ExitCode {
    stonegame::cli::main()
}
