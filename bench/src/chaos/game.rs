//! A game so small that its scores and boards can be worked out here, with none of the server's code.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;
use sha2::{Digest, Sha256};

pub const PATH: &str = "/v1/games/chaos";
const MANIFEST: &str = "
    name = 'chaos'
    module = 'game.wasm'
    input_bits = 8
    stats = ['score', 'one']
    boards = [
        { name = 'best' },
        { name = 'sum', keep = 'sum' },
        { name = 'count', stat = 'one', keep = 'sum' },
    ]";

#[derive(Clone, Copy)]
pub enum Board {
    Best,
    Sum,
    Count,
}

impl Board {
    pub const ALL: [Self; 3] = [Self::Best, Self::Sum, Self::Count];

    pub fn path(self) -> String {
        format!("{PATH}/boards/{}", ["best", "sum", "count"][self as usize])
    }

    /// That of a player with these scores, who has no entry if there are none.
    pub fn value(self, scores: impl Iterator<Item = u64>) -> Option<u64> {
        match self {
            Self::Best => scores.max(),
            Self::Sum => scores.reduce(|sum, score| sum + score),
            Self::Count => scores.map(|_| 1).reduce(|count, one| count + one),
        }
    }
}

/// Returns its manifest's path.
pub fn write_to(folder: &Path) -> Result<PathBuf> {
    fs::write(folder.join("game.wasm"), wat::parse_str(include_str!("game.wat"))?)?;
    fs::write(folder.join("game.toml"), MANIFEST)?;
    Ok(folder.join("game.toml"))
}

pub fn score(seed: u64, tape: &[u8]) -> u64 {
    (seed % 500 + tape.iter().copied().map(u64::from).sum::<u64>()) % 500
}

pub fn submission(tape: &[u8], claimed: u64) -> String {
    let (text, sha256) = (BASE64_STANDARD.encode(tape), hex::encode(Sha256::digest(tape)));
    json!({ "frames": tape.len(), "tape": text, "sha256": sha256, "claimed": { "score": claimed } })
        .to_string()
}
