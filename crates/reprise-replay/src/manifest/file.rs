//! The manifest as people write it: with paths, and with defaults left out.

use std::path::PathBuf;

use reprise_game::tape::InputBits;
use serde::Deserialize;

use super::{Limits, Manifest, Rule, validate, written_board::WrittenBoard};
use crate::Fault;

/// A short pause, and a slow upload with its retries.
const ALLOWANCE_SECS: u32 = 60;
/// A turn-based run has no length of its own, so this is all its time to think.
const TURN_BASED_ALLOWANCE_SECS: u32 = 3_600;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ManifestFile {
    pub module: PathBuf,
    pub view: Option<PathBuf>,
    pub build: Option<Vec<String>>,
    name: String,
    title: Option<String>,
    #[serde(default)]
    description: String,
    tick_rate: Option<u32>,
    #[serde(with = "super::input_bits")]
    input_bits: InputBits,
    #[serde(default)]
    analog_bits: Vec<u8>,
    stats: Vec<String>,
    #[serde(default)]
    hidden_stats: Vec<String>,
    #[serde(default)]
    rules: Vec<Rule>,
    #[serde(default)]
    limits: WrittenLimits,
    #[serde(default)]
    boards: Vec<WrittenBoard>,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct WrittenLimits {
    max_frames: u32,
    fuel_per_frame: u64,
    fuel_per_run: u64,
    memory_mib: u32,
}

/// The contract fixes these; `docs/performance.md` measures what they cost.
impl Default for WrittenLimits {
    fn default() -> Self {
        Self {
            max_frames: 3_000_000,
            fuel_per_frame: 200_000,
            fuel_per_run: 10_000_000_000,
            memory_mib: 64,
        }
    }
}

impl ManifestFile {
    /// Fills in the defaults and checks the result.
    pub fn resolve(mut self) -> Result<Manifest, Fault> {
        if self.boards.is_empty() {
            self.boards.push(WrittenBoard::main());
        }
        let first_stat = self
            .stats
            .first()
            .ok_or_else(|| Fault::at("stats", "stats is empty; name at least one"))?;
        let allowance = self.tick_rate.map_or(TURN_BASED_ALLOWANCE_SECS, |_| ALLOWANCE_SECS);
        let boards = self.boards.into_iter().map(|it| it.resolve(first_stat, allowance)).collect();
        let WrittenLimits { max_frames, fuel_per_frame, fuel_per_run, memory_mib } = self.limits;
        let max_frames = max_frames.min(self.input_bits.max_frames());
        let manifest = Manifest {
            title: self.title.unwrap_or_else(|| self.name.clone()),
            name: self.name,
            description: self.description,
            tick_rate: self.tick_rate,
            input_bits: self.input_bits,
            analog_bits: self.analog_bits,
            stats: self.stats,
            hidden_stats: self.hidden_stats,
            rules: self.rules,
            limits: Limits { max_frames, fuel_per_frame, fuel_per_run, memory_mib },
            boards,
        };
        validate::manifest(&manifest)?;
        Ok(manifest)
    }
}
