//! Stats that a device noted along a run, to find where it fell out of step.

use std::fmt;

use reprise_game::tape::Tape;
use serde::{Deserialize, Serialize};

use crate::{Manifest, Reason, Rejection, Stats, probe::Probe};

/// Some or all stats as a device had them in the middle of a run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkpoint {
    /// How many frames had been played.
    pub frames: u32,
    /// The stats then.
    pub stats: Stats,
}

/// The first checkpoint that a replay does not agree with.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Desync {
    /// How many frames had been played.
    pub frames: u32,
    /// The same, at the checkpoint before it.
    pub agreed: Option<u32>,
    /// The stats that differ, in index order.
    pub stats: Vec<Difference>,
}

/// A stat that a replay and a device disagree on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// Its name.
    pub stat: String,
    /// What the module gave.
    pub replayed: i64,
    /// What the device noted.
    pub recorded: i64,
}

impl Checkpoint {
    /// Whether these can be of a run of `frames` in this game.
    pub fn validate(all: &[Self], manifest: &Manifest, frames: u32) -> Result<(), Rejection> {
        let mut names = all.iter().flat_map(|checkpoint| checkpoint.stats.keys());
        let detail = if let Some(stat) = names.find(|stat| !manifest.stats.contains(stat)) {
            let stat: String = stat.chars().take(64).collect();
            format!("a checkpoint has {stat:?}, which is not a stat of this game")
        } else if !all.is_sorted_by_key(|checkpoint| checkpoint.frames) {
            "the checkpoints are not in the order of their frames".into()
        } else if let Some(last) = all.last().filter(|last| last.frames > frames) {
            format!("a checkpoint is after {} frames, and the tape has {frames}", last.frames)
        } else {
            return Ok(());
        };
        Err(Reason::InvalidInput.because(detail))
    }
}

impl Probe {
    /// Plays a tape as far as it goes, and compares the stats at each checkpoint on the way.
    pub fn first_desync(&self, seed: u64, tape: Tape, all: &[Checkpoint]) -> Option<Desync> {
        let (mut player, mut inputs, mut agreed) = (self.start(seed).ok()?, tape.inputs(), None);
        for Checkpoint { frames, stats } in all {
            while player.frames() < *frames {
                let input = inputs.next().filter(|_| !player.is_over())?;
                player.step(input).ok()?;
            }
            let replayed = self.manifest().stats.iter().zip(player.stats().ok()?);
            let differences = replayed.filter_map(|(stat, replayed)| {
                let recorded = *stats.get(stat).filter(|&&recorded| recorded != replayed)?;
                Some(Difference { stat: stat.clone(), replayed, recorded })
            });
            let stats: Vec<_> = differences.collect();
            if !stats.is_empty() {
                return Some(Desync { frames: *frames, agreed, stats });
            }
            agreed = Some(*frames);
        }
        None
    }
}

impl fmt::Display for Desync {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the first difference is after {} frames", self.frames)?;
        for (at, Difference { stat, replayed, recorded }) in self.stats.iter().enumerate() {
            let lead = if at == 0 { ", where" } else { ";" };
            write!(f, "{lead} {stat} is {replayed}, and {recorded} was recorded")?;
        }
        self.agreed.map_or(Ok(()), |frames| write!(f, " (all agreed after {frames})"))
    }
}
