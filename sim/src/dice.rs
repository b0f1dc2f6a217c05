//! A run's only source of chance.

use fastrand::Rng;
use strum::{EnumCount, IntoEnumIterator};

use crate::{Tally, fault::Fault};

pub struct Dice {
    pub rng: Rng,
    pub tally: Tally,
    chances: [f32; Fault::COUNT],
}

impl Dice {
    /// Each run leaves out some faults altogether, since one that is common hides those that need
    /// a calm stretch to matter.
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let (mut chances, share) = ([0.0; Fault::COUNT], 0.2 + 0.6 * rng.f32());
        for fault in Fault::iter() {
            if rng.f32() < share {
                chances[fault as usize] = fault.worst_chance() * rng.f32();
            }
        }
        Self { rng, tally: Tally::default(), chances }
    }

    /// Whether `fault` strikes now. If so it is counted, so ask only where it would have an effect.
    pub fn strikes(&mut self, fault: Fault) -> bool {
        let strikes = self.rng.f32() < self.chances[fault as usize];
        if strikes {
            self.tally.fault(fault);
        }
        strikes
    }

    pub fn end_faults(&mut self) {
        self.chances.fill(0.0);
    }

    pub fn one_in(&mut self, n: u32) -> bool {
        self.rng.u32(..n) == 0
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())]
    }

    pub fn any<T>(&mut self, options: impl Iterator<Item = T>) -> Option<T> {
        self.rng.choice(options.collect::<Vec<_>>())
    }

    pub fn bytes(&mut self, at_most: usize) -> Vec<u8> {
        let mut bytes = vec![0; self.rng.usize(..=at_most)];
        self.rng.fill(&mut bytes);
        bytes
    }
}
