//! Finding a near copy of a tape among any number of others.
//!
//! A tape is read as *holds*, each an input and how long it lasted, and a *shingle* is the hash of a
//! few holds in a row. Shifting or appending frames keeps a tape's shingles, and changing a frame
//! spoils only those around it. A stolen run must keep its beginning or the game would go another
//! way, so only that is sketched. The least shingle of each of a few blocks is a *mark*, under which
//! the first run to have it is indexed.

use std::cmp::Reverse;

use super::{Flag, Thresholds, thresholds::reaches};
use crate::Play;

const VERSION: u8 = 1;
/// Enough holds that no two of 100,000 honest runs have the same by chance.
const HOLDS: usize = 8;
/// A move says less than a hold, whose length varies.
const TURN_BASED_HOLDS: usize = 12;
/// Shorter at first, so that a short tape has several marks too.
const BLOCK_ENDS: [usize; 12] = [4, 8, 16, 24, 32, 48, 64, 96, 128, 256, 512, 1_024];
/// In a copy a few shingles are new, or in the next block, and may be less than the mark.
const PROBES_PER_BLOCK: usize = 2;
/// A simpler tape is one that many would play.
const MIN_SHINGLES: usize = 16;
const MAX_CANDIDATES: usize = 3;

/// The beginning of a tape, as what a copy would share with it.
#[derive(Debug, Clone)]
pub struct Sketch {
    /// The least few of each block, least first.
    blocks: Vec<Vec<i64>>,
    /// The low bits of every shingle, sorted, each once.
    shingles: Vec<u16>,
    is_turn_based: bool,
}

impl Sketch {
    pub(crate) fn of(play: &Play, salt: u64) -> Option<Self> {
        let is_turn_based = play.tick_rate.is_none();
        let width = if is_turn_based { TURN_BASED_HOLDS } else { HOLDS };
        let holds = holds(play.inputs(), BLOCK_ENDS[BLOCK_ENDS.len() - 1] + width - 1);
        let hash = |holds: &[u64]| holds.iter().fold(salt, |hash, &hold| mix(hash ^ hold));
        let hashes: Vec<_> = holds.windows(width).map(|it| hash(it).cast_signed()).collect();

        let mut shingles: Vec<_> = hashes.iter().map(|&hash| hash as u16).collect();
        shingles.sort_unstable();
        shingles.dedup();
        let blocks = [0].into_iter().chain(BLOCK_ENDS).zip(BLOCK_ENDS);
        let blocks = blocks.take_while(|&(start, _)| start < hashes.len());
        let blocks = blocks.map(|(start, end)| least(&hashes[start..end.min(hashes.len())]));
        (shingles.len() >= MIN_SHINGLES).then(|| Self {
            blocks: blocks.collect(),
            shingles,
            is_turn_based,
        })
    }

    /// What to index the run under.
    pub fn marks(&self) -> impl Iterator<Item = i64> {
        self.blocks.iter().filter_map(|block| block.first().copied())
    }

    /// What to look for among the marks of earlier runs.
    pub fn probes(&self) -> impl Iterator<Item = i64> {
        self.blocks.iter().flatten().copied()
    }

    /// What to keep, for [`copied_tape`] to compare a later run with.
    pub fn to_bytes(&self) -> Vec<u8> {
        [VERSION].into_iter().chain(self.shingles.iter().flat_map(|it| it.to_le_bytes())).collect()
    }

    fn shared_percent(&self, stored: &[u8]) -> Option<u32> {
        let (theirs, _) = stored.strip_prefix(&[VERSION])?.as_chunks();
        let is_ours =
            |it: &&[u8; 2]| self.shingles.binary_search(&u16::from_le_bytes(**it)).is_ok();
        let shared = theirs.iter().filter(is_ours).count();
        let shorter = theirs.len().min(self.shingles.len());
        (shared >= MIN_SHINGLES).then(|| (shared * 100 / shorter) as u32)
    }
}

/// The few runs that are worth comparing, of those that the probes found.
pub fn likeliest<Run: Copy + Ord>(mut found: Vec<Run>) -> Vec<Run> {
    found.sort_unstable();
    let mut by_run: Vec<_> = found.chunk_by(PartialEq::eq).collect();
    by_run.sort_by_key(|finds| Reverse(finds.len()));
    by_run.into_iter().take(MAX_CANDIDATES).map(|finds| finds[0]).collect()
}

/// Compares a run with the stored sketch of an earlier one on its seed.
pub fn copied_tape(
    sketch: &Sketch,
    stored: &[u8],
    earlier_run: String,
    same_player: bool,
    thresholds: &Thresholds,
) -> Option<Flag> {
    let threshold = match (sketch.is_turn_based, same_player) {
        // Moves can be repeated from memory, and frames cannot.
        (true, true) => return None,
        (true, false) => thresholds.copy_percent_turn_based,
        (false, _) => thresholds.copy_percent,
    };
    let shared_percent = sketch.shared_percent(stored)?;
    let flag = Flag::CopiedTape { earlier_run, same_player, shared_percent };
    reaches(shared_percent, threshold).then_some(flag)
}

/// The last is left out, since appending frames could lengthen it.
fn holds(mut inputs: impl Iterator<Item = u64>, most: usize) -> Vec<u64> {
    let (mut held, mut length) = (inputs.next().unwrap_or_default(), 1);
    let ended = inputs.filter_map(|input| {
        let hold = (input != held).then(|| mix(held).wrapping_add(length));
        (held, length) = (input, if hold.is_some() { 1 } else { length + 1 });
        hold
    });
    ended.take(most).collect()
}

fn least(block: &[i64]) -> Vec<i64> {
    let after = |&last: &i64| block.iter().copied().filter(|&hash| hash > last).min();
    std::iter::successors(block.iter().copied().min(), after).take(PROBES_PER_BLOCK).collect()
}

/// SplitMix64. Marks are stored, so the hash must never change, which `std` does not promise.
fn mix(word: u64) -> u64 {
    let word = word.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}
