//! Starts `v8.mjs` on a bundled game.

use std::process::Command;

use anyhow::Result;
use reprise_replay::Package;
use serde::Deserialize;
use serde_json::json;

use super::{GAME_FOLDER, peer::Peer};

/// A run with its tape unpacked.
#[derive(Deserialize)]
pub struct Take {
    pub seed: u64,
    pub inputs: Vec<u64>,
}

pub fn start(game: &str, Package { manifest, .. }: &Package, takes: &[Take]) -> Result<Peer> {
    let games = takes.iter().map(|it| json!({ "seed": it.seed.to_string(), "inputs": it.inputs }));
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/src/replay/v8.mjs");
    let mut node = Peer::start(Command::new("node").arg(script))?;
    node.tell(&json!({
        "module": format!("{GAME_FOLDER}/../{game}/{game}.wasm"),
        "driver": wat::parse_str(include_str!("driver.wat"))?,
        "rules": manifest.rules.iter().map(|rule| rule.value).collect::<Vec<_>>(),
        "stats": manifest.stats,
        "games": games.collect::<Vec<_>>(),
    }))?;
    Ok(node)
}
