use std::process::ExitCode;

use anyhow::{Context, Result};
use reprise_server::{Registry, VersionStatus};

use crate::settings::Database;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,

    #[command(flatten)]
    database: Database,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List every published version
    List,
    /// Stop a version from giving tickets; its tickets and replays keep working
    Retire { game: String, version: String },
}

#[tokio::main(flavor = "current_thread")]
pub async fn run(args: Args) -> Result<ExitCode> {
    let registry = Registry::open(&args.database.config()?)?;
    match args.command {
        Command::List => {
            for VersionStatus { game, version, newest, retired } in registry.versions().await? {
                let state = if newest {
                    "newest"
                } else if retired {
                    "retired"
                } else {
                    "playable"
                };
                println!("{game} {version} {state}");
            }
        }
        Command::Retire { game, version } => {
            let failed = format!("cannot retire {game} {version}");
            registry.retire(game, version).await.context(failed)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
