//! A throwaway server, on which a game is built and published whenever its files change.

mod builder;
mod changes;
mod files;

use std::{
    convert::Infallible,
    io,
    net::SocketAddr,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use reprise_replay::Package;
use reprise_server::{Config, Server, Workbench};
use tokio::{task::spawn_blocking, time::sleep};

use self::{
    builder::{Builder, Built},
    changes::Changes,
    files::Files,
};
use super::build::manifest_path;
use crate::serve::stop_signal;

const LOOK_EVERY: Duration = Duration::from_millis(150);

#[derive(clap::Args)]
pub struct Args {
    /// The game's folder, or its game.toml
    #[arg(default_value = ".")]
    game: PathBuf,

    /// Where to listen [default: a free port on 127.0.0.1]
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:0", hide_default_value = true)]
    listen: SocketAddr,
}

pub async fn run(args: Args) -> Result<()> {
    let manifest = manifest_path(&args.game);
    ensure!(manifest.is_file(), "there is no {}; `reprise game new` makes one", manifest.display());
    let (stop, hangup) = (stop_signal()?, hangup()?);
    let folder = tempfile::Builder::new().prefix("reprise-dev-").tempdir();
    let folder = folder.context("cannot make a folder for the database")?;
    let mut server = Server::bind(Config {
        listen: args.listen,
        database: folder.path().join("dev.db").display().to_string(),
        rate_limits: false,
        ..Config::default()
    })
    .await?;
    let (workbench, builder) = (server.workbench(), Arc::new(Builder::new(manifest.clone())));
    let token = server.first_operator_token().await?.unwrap_or_default();
    println!("Play at http://{}", server.address());
    println!("The token for /console.html is {token}");
    println!("Saving a file reloads the page. Ctrl-C stops, and deletes the scores.");

    let mut outcome = Ok(());
    server
        .run(async {
            tokio::select! {
                () = stop => {}
                () = hangup => {}
                Err(error) = follow(&manifest, &builder, &workbench) => outcome = Err(error),
            }
            builder.stop();
        })
        .await;
    outcome
}

async fn follow(
    manifest: &Path,
    builder: &Arc<Builder>,
    workbench: &Workbench,
) -> Result<Infallible> {
    let (mut files, mut changes) = (Files::around(manifest)?, Changes::default());
    loop {
        workbench.begin_build();
        let before = files.look().await?;
        let builder = builder.clone();
        let Built { package, complaints, read } = spawn_blocking(move || builder.build()).await?;
        files.also_watch(read.keys());
        changes.note_build(before, &files.look().await?, read, package.is_ok());
        if let Err(error) = async { publish(workbench, package?).await }.await {
            eprintln!("error: {error:#}");
            workbench.fail(format!("{complaints}error: {error:#}"));
        }
        until_changed(&files, &changes).await?;
    }
}

async fn publish(workbench: &Workbench, package: Package) -> Result<()> {
    let (name, version) = (package.manifest.name.clone(), package.version());
    let done = if workbench.publish(package).await? { "published" } else { "unchanged:" };
    println!("{done} {name}, version {version:.12}");
    Ok(())
}

/// An editor may save in several steps, so it waits for two looks that agree.
async fn until_changed(files: &Files, changes: &Changes) -> Result<()> {
    let mut last = None;
    loop {
        let now = files.look().await?;
        if changes.call_for_build(&now) && last.as_ref() == Some(&now) {
            return Ok(());
        }
        last = Some(now);
        sleep(LOOK_EVERY).await;
    }
}

/// The terminal was closed.
#[cfg(unix)]
fn hangup() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut hangup = signal(SignalKind::hangup())?;
    Ok(async move { hangup.recv().await.unwrap_or_default() })
}

#[cfg(windows)]
fn hangup() -> io::Result<impl Future<Output = ()>> {
    let mut close = tokio::signal::windows::ctrl_close()?;
    Ok(async move { close.recv().await.unwrap_or_default() })
}
