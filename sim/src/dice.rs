//! A run's only source of chance.

use std::marker::PhantomData;

use fastrand::Rng;
use strum::IntoEnumIterator;

use crate::Tally;

/// The list of what can go wrong in a world.
pub trait Mishap: Copy + IntoEnumIterator + Into<&'static str> {
    /// Its place in the list.
    fn index(self) -> usize;

    /// The highest chance that a run gives it, each time it could strike.
    fn worst_chance(self) -> f32;
}

pub struct Dice<Fault> {
    pub rng: Rng,
    pub tally: Tally,
    chances: Vec<f32>,
    faults: PhantomData<Fault>,
}

impl<Fault: Mishap> Dice<Fault> {
    /// Each run leaves out some faults altogether, since one that is common hides those that need
    /// a calm stretch to matter.
    pub fn new<Seen: IntoEnumIterator + Into<&'static str>>(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let share = 0.2 + 0.6 * rng.f32();
        let chance =
            |fault: Fault| if rng.f32() < share { fault.worst_chance() * rng.f32() } else { 0.0 };
        let chances = Fault::iter().map(chance).collect();
        let tally = Tally::of(Fault::iter().map(Into::into).chain(Seen::iter().map(Into::into)));
        Self { rng, tally, chances, faults: PhantomData }
    }

    /// Whether `fault` strikes now. If so it is counted, so ask only where it would have an effect.
    pub fn strikes(&mut self, fault: Fault) -> bool {
        let strikes = self.rng.f32() < self.chances[fault.index()];
        if strikes {
            self.tally.saw(fault);
        }
        strikes
    }

    pub fn end_faults(&mut self) {
        self.chances.fill(0.0);
    }

    pub fn end_faults_but(&mut self, lasts: fn(Fault) -> bool) {
        Fault::iter().filter(|&it| !lasts(it)).for_each(|it| self.chances[it.index()] = 0.0);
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

    pub fn damage(&mut self, packet: &mut Vec<u8>) {
        let at = self.rng.usize(..packet.len().max(1));
        match self.rng.u8(..4) {
            0 => packet.truncate(at),
            _ if packet.is_empty() => {}
            1 => packet.insert(at, self.rng.u8(..)),
            _ => packet[at] ^= 1 << self.rng.u8(..8),
        }
    }
}
