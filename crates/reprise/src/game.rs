use std::{path::PathBuf, process::ExitCode};

use anyhow::{Context, Result};
use reprise_replay::Package;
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
    /// Print the version that a game's files have, which a device needs to ask for tickets
    Version { game_toml: PathBuf },
}

#[tokio::main(flavor = "current_thread")]
pub async fn run(args: Args) -> Result<ExitCode> {
    let registry = || anyhow::Ok(Registry::open(&args.database.config()?)?);
    match args.command {
        Command::List => {
            for VersionStatus { game, version, newest, retired } in registry()?.versions().await? {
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
            registry()?.retire(game, version).await.context(failed)?;
        }
        Command::Version { game_toml } => println!("{}", Package::load(game_toml)?.version()),
    }
    Ok(ExitCode::SUCCESS)
}
