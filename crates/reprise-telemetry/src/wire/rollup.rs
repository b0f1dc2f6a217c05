use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::Value;

/// The last bin begins at twelve days.
pub const LATENCY_BINS: usize = 32;
/// A month of the tightest loop. A batch's worth of such counts still adds up within 63 bits.
pub const MAX_COUNT: u64 = 1 << 48;

/// Bin 0 holds 0 ms, and bin `n` holds from `2^(n-1)` ms up to, and without, `2^n` ms.
#[inline]
pub fn latency_bin(millis: u32) -> usize {
    ((u32::BITS - millis.leading_zeros()) as usize).min(LATENCY_BINS - 1)
}

/// The events of one kind and reason in a span of time.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rollup {
    /// Seconds since the Unix epoch, by the device's clock: a whole number of its span.
    pub start: u64,
    /// How long it runs.
    pub span: Span,
    /// Every event, held back or not.
    pub count: u64,
    /// Those that were held back.
    pub held_back: u64,
    /// The largest value, or a queue's greatest depth.
    pub peak: Value,
    /// For a timed kind, the events in each [bin](latency_bin), up to the last that has any.
    pub latency: Vec<u64>,
}

/// Rollups begin as minutes, and a full store merges them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Span {
    /// One minute, as it was counted.
    Minute,
    /// The minutes of one hour.
    Hour,
    /// The hours of one day.
    Day,
    /// From the start of a day until some later one.
    Days,
}

impl Span {
    /// The start of the one that holds a second.
    pub fn floor(self, second: u64) -> u64 {
        let length = match self {
            Self::Minute => 60,
            Self::Hour => 3_600,
            Self::Day | Self::Days => 86_400,
        };
        second - second % length
    }
}

impl Rollup {
    /// Adds another's events, if they fit.
    pub(crate) fn absorb(&mut self, other: &Self) -> bool {
        let same_time = self.start == other.start || self.span == Span::Days;
        // A later release of the app may time a kind that an earlier one only counted.
        let same_shape = self.latency.is_empty() == other.latency.is_empty();
        let fits = self.count + other.count <= MAX_COUNT;
        if !(self.span == other.span && same_time && same_shape && fits) {
            return false;
        }
        self.start = self.start.min(other.start);
        self.count += other.count;
        self.held_back += other.held_back;
        self.peak = self.peak.max(other.peak);
        self.latency.resize(self.latency.len().max(other.latency.len()), 0);
        self.latency.iter_mut().zip(&other.latency).for_each(|(sum, more)| *sum += more);
        true
    }

    pub(crate) fn widen(&mut self, span: Span) {
        self.span = self.span.max(span);
        self.start = self.span.floor(self.start);
    }
}
