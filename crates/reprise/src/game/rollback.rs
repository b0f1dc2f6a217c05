//! Makes an earlier version of a game the newest again, on a running server.

use std::iter::successors;

use anyhow::{Context, Result, bail};
use serde_json::json;

use super::operator::{Access, Release, Version};
use crate::harmless;

#[derive(clap::Args)]
pub struct Args {
    /// The game's name
    game: String,

    /// A version, or its first characters [default: the one that the newest replaced]
    version: Option<String>,

    #[command(flatten)]
    access: Access,
}

pub fn run(args: Args) -> Result<()> {
    let (operator, name) = (args.access.open()?, &args.game);
    let game = operator.games()?.into_iter().find(|game| game.name == *name);
    let versions = game.with_context(|| format!("the server has no game {name:?}"))?.versions;
    let wanted = match choose(&versions, args.version.as_deref()) {
        Ok(wanted) => &wanted.version,
        Err(fault) => bail!("{fault}; {name} has these:{}", list(&versions)),
    };
    let path = format!("games/{name}/versions/{wanted}/rollback");
    let release = operator.release(&path, &json!({ "reason": args.access.reason }));
    let Release { version, season, changed } =
        release.with_context(|| format!("cannot roll {name} back"))?;
    let done = if changed { "rolled back" } else { "unchanged:" };
    println!("{done} {name}, version {}, season {season}", harmless::line(&version));
    Ok(())
}

fn choose<'a>(versions: &'a [Version], start: Option<&str>) -> Result<&'a Version, String> {
    let Some(start) = start else {
        let replaced =
            |by: &&Version| versions.iter().find(|it| by.replaced.as_ref() == Some(&it.version));
        // Two versions may each have replaced the other.
        let mut earlier =
            successors(versions.iter().find(|it| it.newest), replaced).take(versions.len());
        let playable = earlier.find(|it| !it.newest && it.retired_at.is_none());
        return playable.ok_or_else(|| "no playable version came before the newest".into());
    };
    let mut matching = versions.iter().filter(|it| it.version.starts_with(start));
    match (matching.next(), matching.next()) {
        (Some(only), None) => Ok(only),
        (None, _) => Err(format!("no version starts with {start:?}")),
        (Some(_), Some(_)) => Err(format!("several versions start with {start:?}")),
    }
}

fn list(versions: &[Version]) -> String {
    let line = |Version { version, newest, published_at, retired_at, .. }: &Version| {
        let state = match (newest, retired_at) {
            (true, _) => "newest",
            (false, Some(_)) => "retired",
            (false, None) => "playable",
        };
        format!("\n  {}", harmless::line(&format!("{version} {published_at} {state}")))
    };
    versions.iter().map(line).collect()
}
