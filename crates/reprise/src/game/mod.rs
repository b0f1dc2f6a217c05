mod build;
mod toolchain;

use std::{
    fs,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};
use reprise_replay::Package;
use reprise_server::{Reason, Registry, VersionStatus};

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
    /// Make a game's module, with the build command in its manifest
    Build(build::Args),
    /// List every published version
    List,
    /// Stop a version from giving tickets; its tickets and replays keep working
    Retire {
        game: String,
        version: String,
        /// Why, for the operator's log
        #[arg(long)]
        reason: Option<Reason>,
    },
    /// Print the version that a game's files have, which a device needs to ask for tickets
    Version { game_toml: PathBuf },
    /// Write a bundled game's files into a folder, to change its boards and serve it with --game
    Export { game: String, folder: PathBuf },
}

#[tokio::main(flavor = "current_thread")]
pub async fn run(args: Args) -> Result<ExitCode> {
    let registry = || anyhow::Ok(Registry::open(&args.database.config()?)?);
    match args.command {
        Command::Build(args) => build::run(&args)?,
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
        Command::Retire { game, version, reason } => {
            let failed = format!("cannot retire {game} {version}");
            registry()?.retire(game, version, reason.unwrap_or_default()).await.context(failed)?;
        }
        Command::Version { game_toml } => println!("{}", Package::load(game_toml)?.version()),
        Command::Export { game, folder } => export(&game, &folder)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn export(game: &str, folder: &Path) -> Result<()> {
    let bundled = reprise_server::bundled_games()?;
    let names: Vec<_> = bundled.into_iter().map(|package| package.manifest.name).collect();
    let unknown = || format!("no game {game:?} is bundled; there is {}", names.join(", "));
    let files = reprise_server::bundled_files(game).with_context(unknown)?;
    for path in files.iter().map(|(name, _)| folder.join(name)) {
        ensure!(!path.exists(), "{} exists already", path.display());
    }
    let write = || {
        fs::create_dir_all(folder)?;
        files.iter().try_for_each(|(name, bytes)| fs::write(folder.join(name), bytes))
    };
    write().with_context(|| folder.display().to_string())?;
    println!("{}", folder.join("game.toml").display());
    Ok(())
}
