//! `reprise backup`, `restore` and `move`.

use std::{
    io::{self, IsTerminal},
    net::Ipv4Addr,
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use reprise_server::{
    Config, Server,
    transfer::{self, Progress, Stage},
};
use tokio::runtime::Runtime;

use crate::{audit, settings::Database};

#[derive(clap::Args)]
pub struct Backup {
    /// A new file. It will hold the server's secret keys
    file: PathBuf,
    #[command(flatten)]
    database: Database,
}

#[derive(clap::Args)]
pub struct Restore {
    /// What `reprise backup` wrote
    file: PathBuf,
    #[command(flatten)]
    database: Database,
    #[command(flatten)]
    proof: Proof,
}

#[derive(clap::Args)]
pub struct Move {
    /// A new SQLite file, or an empty PostgreSQL database
    #[arg(long, env = "REPRISE_MOVE_TO", hide_env_values = true, value_name = "PATH_OR_URL")]
    to: String,
    #[command(flatten)]
    database: Database,
    #[command(flatten)]
    proof: Proof,
}

#[derive(clap::Args)]
struct Proof {
    /// Do not replay the boards' entries afterwards
    #[arg(long)]
    no_audit: bool,
}

pub fn back_up(Backup { file, database }: Backup) -> Result<ExitCode> {
    let rows = transfer::back_up(&database.config()?.database, &file, show_progress())?;
    println!("Wrote and checked {rows} rows in {}", file.display());
    Ok(ExitCode::SUCCESS)
}

pub fn restore(Restore { file, database, proof }: Restore) -> Result<ExitCode> {
    let database = database.config()?.database;
    let rows = transfer::restore(&file, &database, show_progress())?;
    println!("Restored and checked {rows} rows");
    proof.audit(database)
}

pub fn move_database(Move { to, database, proof }: Move) -> Result<ExitCode> {
    let rows = transfer::move_database(&database.config()?.database, &to, show_progress())?;
    println!("Copied and checked {rows} rows. The old database is unchanged");
    proof.audit(to)
}

impl Proof {
    fn audit(self, database: String) -> Result<ExitCode> {
        if self.no_audit {
            return Ok(ExitCode::SUCCESS);
        }
        let listen = (Ipv4Addr::LOCALHOST, 0).into();
        let config = Config { database, listen, rate_limits: false, ..Config::default() };
        let runtime = Runtime::new()?;
        let server = runtime.block_on(Server::bind(config))?;
        let url = format!("http://{}", server.address());
        runtime.spawn(server.answer_only());
        audit::every_board(&url).context("the copy is whole, but its audit did not finish")
    }
}

/// A bar on a terminal, and otherwise a line for each tenth.
fn show_progress() -> impl FnMut(Progress) {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} rows, {eta} left");
    let bar = ProgressBar::new(0)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_finish(ProgressFinish::AndClear);
    let is_terminal = io::stderr().is_terminal();
    move |Progress { stage, rows, of, .. }| {
        let stage = if stage == Stage::Copying { "Copying" } else { "Checking" };
        if rows == 1 {
            bar.reset();
            bar.set_length(of);
            bar.set_message(stage);
        }
        bar.set_position(rows);
        if !is_terminal && (rows == of || rows.is_multiple_of((of / 10).max(100_000))) {
            eprintln!("{stage}: {rows} of {of} rows");
        }
    }
}
