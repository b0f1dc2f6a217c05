mod build;
mod check;
mod dev;
mod new;
mod operator;
mod publish;
mod rollback;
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
    /// Start a game: a small playable one, with its manifest, view and build command
    New(new::Args),
    /// Make a game's module, with the build command in its manifest
    Build(build::Args),
    /// Play a game on a throwaway server, which builds and reloads it whenever its files change
    Dev(dev::Args),
    /// Build a game and publish it on a running server
    Publish(publish::Args),
    /// Give a running server's players an earlier version of a game again
    Rollback(rollback::Args),
    /// Find what would reject honest players, by playing random and recorded tapes
    Check(check::Args),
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
        Command::New(args) => new::run(&args)?,
        Command::Build(args) => build::run(&args)?,
        Command::Dev(args) => dev::run(args).await?,
        Command::Publish(args) => publish::run(args)?,
        Command::Rollback(args) => rollback::run(args)?,
        Command::Check(args) => return check::run(&args),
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
    let unknown = || format!("no game {game:?} is bundled; there are {}", names.join(", "));
    let files = reprise_server::bundled_files(game).with_context(unknown)?;
    write_new_files(folder, &files)?;
    println!("{}", folder.join("game.toml").display());
    Ok(())
}

/// Writes none of the files if one of them is there already.
fn write_new_files(folder: &Path, files: &[(impl AsRef<Path>, impl AsRef<[u8]>)]) -> Result<()> {
    for path in files.iter().map(|(name, _)| folder.join(name)) {
        // A link counts even if it leads nowhere, since a write would follow it.
        ensure!(path.symlink_metadata().is_err(), "{} exists already", path.display());
    }
    files.iter().try_for_each(|(name, bytes)| {
        let path = folder.join(name);
        let written =
            fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(&path, bytes));
        written.with_context(|| path.display().to_string())
    })
}
