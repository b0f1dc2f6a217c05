//! The one binary.

mod audit;
mod chat;
mod desync;
mod game;
mod harmless;
mod http;
mod keys;
mod leaf;
mod serve;
mod settings;
mod telemetry;
mod token;
mod transfer;
mod verify;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use clap::{CommandFactory, Parser};
use clap_complete::Shell;

/// Exit 1 is a verdict against a run, so any other failure needs a code of its own.
const FAILED: u8 = 2;

#[derive(Parser)]
#[command(version, about)]
enum Command {
    /// Run the server and its site
    Serve(Box<serve::Args>),
    /// Replay a run from a file, with no server
    Verify(verify::Args),
    /// Prove every entry of a server's board again
    Audit(audit::Args),
    /// Look after the game versions in a database
    Game(game::Args),
    /// Exchange sealed text and files with other devices
    Chat(chat::Args),
    /// Make a small device's secrets, and print its label
    #[command(subcommand)]
    Leaf(leaf::Command),
    /// Look after the apps that may upload telemetry
    Telemetry(telemetry::Args),
    /// List or rotate the keys that sign receipts
    Keys(keys::Args),
    /// Print a new token for the operator; the old one stops working
    Token(settings::Database),
    /// Copy a database and its keys to a file, while it is being served
    Backup(transfer::Backup),
    /// Fill a new database from a backup, and audit it
    Restore(transfer::Restore),
    /// Copy a stopped server's database to another, such as PostgreSQL, and audit that
    Move(transfer::Move),
    /// Print the script that completes these commands in a shell
    Completions { shell: Shell },
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Serve(args) => serve::run(*args),
        Command::Verify(args) => verify::run(args),
        Command::Audit(args) => audit::run(args),
        Command::Game(args) => game::run(args),
        Command::Chat(args) => chat::run(args),
        Command::Leaf(command) => leaf::run(command),
        Command::Telemetry(args) => telemetry::run(args),
        Command::Keys(args) => keys::run(args),
        Command::Token(database) => token::run(database),
        Command::Backup(args) => transfer::back_up(args),
        Command::Restore(args) => transfer::restore(args),
        Command::Move(args) => transfer::move_database(args),
        Command::Completions { shell } => print_completions(shell),
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(FAILED)
    })
}

fn print_completions(shell: Shell) -> anyhow::Result<ExitCode> {
    // The generator panics on a failed write, such as to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "reprise", &mut script);
    io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}
