use std::{f64::consts::TAU, ops::Range};

use chacha20::{
    ChaCha20Rng,
    rand_core::{Rng, SeedableRng},
};

pub struct Dice(ChaCha20Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha20Rng::seed_from_u64(seed))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.0.next_u64() % bound as u64) as usize
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn within(&mut self, range: Range<f64>) -> f64 {
        range.start + (range.end - range.start) * f64::from(self.0.next_u32()) / 2f64.powi(32)
    }

    /// Each order of magnitude is as likely as another.
    pub fn spread(&mut self, range: Range<f64>) -> f64 {
        self.within(range.start.ln()..range.end.ln()).exp()
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.within(0.0..1.0) < probability
    }

    /// Log-normal, as the times of a hand are.
    pub fn around(&mut self, median: f64, variation: f64) -> f64 {
        let radius = (-2.0 * (1.0 - self.within(0.0..1.0)).ln()).sqrt();
        median * (variation * radius * self.within(0.0..TAU).cos()).exp()
    }
}
