//! Sends a game to a running server.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use base64::{Engine, prelude::BASE64_STANDARD};
use reprise_replay::Package;
use serde::Serialize;
use serde_json::json;

use super::{
    build::{build, manifest_path},
    check::ensure_starts,
    operator::{Access, Release},
};
use crate::http::Refusal;

#[derive(clap::Args)]
pub struct Args {
    /// The game's folder, or its game.toml
    #[arg(default_value = ".")]
    game: PathBuf,

    /// Where a new version's runs rank; needed once the server has the game
    #[arg(long)]
    boards: Option<Boards>,

    /// Send the files as they are
    #[arg(long)]
    no_build: bool,

    #[command(flatten)]
    access: Access,
}

#[derive(Clone, Copy, clap::ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
enum Boards {
    /// On the boards that the game has, among the scores so far
    Keep,
    /// On new, empty boards; the old ones stay readable
    New,
}

pub fn run(args: Args) -> Result<()> {
    let operator = args.access.open()?;
    // A wrong address or token is better known before a long build.
    operator.games()?;
    let path = manifest_path(&args.game);
    if !args.no_build {
        build(&path)?;
    }
    let package = Package::load(&path)?;
    let (name, version) = (&package.manifest.name, package.version());
    ensure_starts(&package).with_context(|| format!("cannot publish {name}"))?;
    let upload = json!({
        "manifest": package.manifest,
        "module": BASE64_STANDARD.encode(&package.module),
        "view": package.view.as_ref().map(|view| BASE64_STANDARD.encode(view)),
        "boards": args.boards,
        "reason": args.access.reason,
    });
    let Release { season, changed, .. } = match operator.release("games", &upload) {
        Err(error) if Refusal::is_cause_of(&error, "boards_undecided") => bail!(
            "this is a new version of {name}, so say where its runs rank:\n  \
             --boards keep  among the scores so far\n  \
             --boards new   on new, empty boards; the old ones stay readable"
        ),
        answer => answer.with_context(|| format!("cannot publish {name}"))?,
    };
    let done = if changed { "published" } else { "unchanged:" };
    println!("{done} {name}, version {version}, season {season}");
    println!("{}/#/games/{name}", operator.url);
    Ok(())
}
