//! The stats along a run, by which `reprise verify` finds where it fell out of step.

use serde::{Deserialize, Serialize};

use super::Stats;

/// Over two hours of six stats a second, and at most a third of the largest replay file.
const MAX_VALUES: usize = 50_000;

/// Some or all stats as the game had them in the middle of a run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkpoint {
    /// How many frames had been played.
    pub frames: u32,
    /// The stats then.
    pub stats: Stats,
}

/// When it is full it keeps every second one, so that it always spans the whole run.
pub(super) struct Checkpoints {
    kept: Vec<Checkpoint>,
    most: usize,
    offered: u64,
    /// One is kept of this many.
    stride: u64,
}

impl Checkpoints {
    pub fn new(stats: usize) -> Self {
        Self { kept: Vec::new(), most: MAX_VALUES / stats.max(1), offered: 0, stride: 1 }
    }

    pub fn offer(&mut self, checkpoint: Checkpoint) {
        if self.offered.is_multiple_of(self.stride) {
            self.kept.push(checkpoint);
        }
        self.offered += 1;
        if self.kept.len() > self.most {
            self.kept = self.kept.drain(..).step_by(2).collect();
            self.stride *= 2;
        }
    }

    pub fn kept(&self) -> &[Checkpoint] {
        &self.kept
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_keeps_fewer_at_even_distances() {
        let mut all = Checkpoints::new(MAX_VALUES / 5);
        (0..19).for_each(|frames| all.offer(Checkpoint { frames, stats: Stats::new() }));
        assert_eq!(Vec::from_iter(all.kept().iter().map(|it| it.frames)), [0, 4, 8, 12, 16]);
    }
}
