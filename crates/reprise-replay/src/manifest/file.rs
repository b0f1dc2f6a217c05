//! The manifest as people write it: with paths, and with defaults left out.

use std::path::PathBuf;

use reprise_game::tape::InputBits;
use reprise_protocol::Level;
use serde::Deserialize;

use super::{Board, Limits, Manifest, Order, Rule, validate};
use crate::Stats;

/// A short pause, and a slow upload with its retries.
const ALLOWANCE_SECS: u32 = 60;
/// A turn-based run has no length of its own, so this is all its time to think.
const TURN_BASED_ALLOWANCE_SECS: u32 = 3_600;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ManifestFile {
    pub module: PathBuf,
    pub view: Option<PathBuf>,
    name: String,
    title: Option<String>,
    #[serde(default)]
    description: String,
    tick_rate: Option<u32>,
    #[serde(with = "super::input_bits")]
    input_bits: InputBits,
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

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenBoard {
    name: String,
    stat: Option<String>,
    #[serde(default)]
    order: Order,
    finished_only: Option<bool>,
    #[serde(default, rename = "where")]
    only_where: Stats,
    #[serde(default)]
    min_level: Level,
    allowance_secs: Option<u32>,
}

impl ManifestFile {
    /// Fills in the defaults and checks the result. The error names the field at fault.
    pub fn resolve(mut self) -> Result<Manifest, String> {
        if self.boards.is_empty() {
            self.boards.push(WrittenBoard { name: "main".into(), ..WrittenBoard::default() });
        }
        let first_stat = self.stats.first().ok_or("stats is empty; name at least one")?;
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

impl WrittenBoard {
    fn resolve(self, first_stat: &str, allowance_secs: u32) -> Board {
        Board {
            name: self.name,
            stat: self.stat.unwrap_or_else(|| first_stat.to_owned()),
            order: self.order,
            // Where the lowest wins, quitting at once would.
            finished_only: self.finished_only.unwrap_or(self.order == Order::Asc),
            only_where: self.only_where,
            min_level: self.min_level,
            allowance_secs: self.allowance_secs.unwrap_or(allowance_secs),
        }
    }
}
