use std::{path::PathBuf, process::ExitCode};

use anyhow::{Context, Result};
use reprise_server::{Registry, VersionStatus};

use crate::settings::Settings;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,

    /// The server's SQLite file [default: reprise.db]
    #[arg(long, global = true, env = "REPRISE_DATABASE", value_name = "PATH_OR_URL")]
    database: Option<String>,

    /// The server's config file, to find the database by
    #[arg(long, global = true, env = "REPRISE_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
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
    let settings = Settings::with_database(args.database).over(args.config.as_deref())?;
    let registry = Registry::open(&settings.config()?)?;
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
