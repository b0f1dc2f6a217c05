//! The counts of the minute that is running. Counting allocates nothing.

use alloc::vec::Vec;
use core::mem;

use crate::{
    limits::{MINUTE, SECOND},
    wire::{LATENCY_BINS, Rollup, Span, Value},
};

/// Finished minutes that can wait for a tick, besides one of each series.
const SPARE_MINUTES: usize = 128;

#[derive(Debug, Clone, Default)]
pub(crate) struct Tally {
    /// When its minute began, in milliseconds.
    start: u64,
    in_use: bool,
    pub count: u64,
    pub held_back: u64,
    pub peak: u32,
    pub latency: [u64; LATENCY_BINS],
}

impl Tally {
    fn rollup(&self) -> Rollup {
        let bins = self.latency.iter().rposition(|&count| count > 0).map_or(0, |last| last + 1);
        Rollup {
            start: self.start / SECOND,
            span: Span::Minute,
            count: self.count,
            held_back: self.held_back,
            peak: Value::new(self.peak),
            latency: self.latency[..bins].into(),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Tallies {
    running: Vec<Tally>,
    /// Never grows past its capacity.
    finished: Vec<(usize, Tally)>,
}

impl Tallies {
    pub fn new(series: usize) -> Self {
        Self {
            running: alloc::vec![Tally::default(); series],
            finished: Vec::with_capacity(series + SPARE_MINUTES),
        }
    }

    /// The tally of the minute that `wall` is in. Under a host that has stopped ticking, an earlier
    /// minute goes on counting.
    #[inline]
    pub fn at(&mut self, series: usize, wall: u64) -> &mut Tally {
        let tally = &mut self.running[series];
        if !tally.in_use || wall.wrapping_sub(tally.start) >= MINUTE {
            Self::begin_minute(series, tally, &mut self.finished, wall);
        }
        tally
    }

    #[cold]
    fn begin_minute(series: usize, tally: &mut Tally, done: &mut Vec<(usize, Tally)>, wall: u64) {
        if tally.in_use && done.len() < done.capacity() {
            done.push((series, mem::take(tally)));
        }
        if !tally.in_use {
            (tally.start, tally.in_use) = (wall - wall % MINUTE, true);
        }
    }

    /// Takes all that has been counted, by series.
    pub fn take(&mut self) -> Vec<(usize, Rollup)> {
        let in_use = self.running.iter_mut().enumerate().filter(|(_, tally)| tally.in_use);
        let running = in_use.map(|(series, tally)| (series, mem::take(tally)));
        let all = self.finished.drain(..).chain(running);
        all.map(|(series, tally)| (series, tally.rollup())).collect()
    }
}
