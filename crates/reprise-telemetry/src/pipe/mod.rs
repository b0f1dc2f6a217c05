//! The pipe, and the way in for events.

mod batching;
mod sending;
mod storing;

use alloc::vec::Vec;

use chacha20::ChaCha20Rng;
use serde::{Deserialize, Serialize};

pub use storing::Changes;

use crate::{
    Limits, Queue, Series, Stats, Timestamp,
    backlog::{Backlog, Draft},
    ceiling::{Buckets, Slot},
    clock::Clock,
    limits::SECOND,
    schema::Declared,
    tally::Tallies,
    upload::Pace,
    wire::{Row, Value, latency_bin},
};
use sending::Attempt;

/// Counts every event, keeps some as rows, and says what to store and what to upload.
///
/// Every few seconds a host calls [`tick`](Self::tick), writes what
/// [`take_changes`](Self::take_changes) gives, and sends what [`take_upload`](Self::take_upload)
/// gives. A crash loses what was emitted since the last write, from the books too.
pub struct Pipe {
    limits: Limits,
    series: Vec<(Declared, Option<Slot>)>,
    tallies: Tallies,
    state: State,
    backlog: Backlog,
    attempt: Attempt,
    changed: bool,
    /// Cryptographic, so that one id tells nothing of the next and batches cannot be linked by them.
    random: ChaCha20Rng,
}

/// All that is stored, but for the closed batches.
#[derive(Default, Serialize, Deserialize)]
struct State {
    on: bool,
    clock: Clock,
    buckets: Buckets,
    pace: Pace,
    stats: Stats,
    draft: Draft,
    /// When the draft got its first row or rollup.
    draft_since: Option<u64>,
}

impl Pipe {
    /// Starts recording. It stays on across restarts.
    pub fn turn_on(&mut self) {
        self.changed |= !self.state.on;
        self.state.on = true;
    }

    /// Stops recording, and erases all that was not sent. The buckets and the budget stay, or
    /// turning it off and on would refill them.
    pub fn turn_off(&mut self) {
        self.count_tallies();
        self.state.stats.uncounted += self.events_waiting();
        let State { on, stats, draft, draft_since, .. } = &mut self.state;
        stats.dropped.erased += core::mem::take(&mut stats.queued);
        (*on, *draft, *draft_since) = (false, Draft::default(), None);
        (self.backlog, self.attempt, self.changed) = (Backlog::default(), Attempt::None, true);
    }

    /// Whether it is recording.
    pub fn is_on(&self) -> bool {
        self.state.on
    }

    /// The books.
    pub fn stats(&self) -> Stats {
        self.state.stats
    }

    /// Counts an event, and keeps it as a row if its bucket allows. One that is held back allocates
    /// nothing.
    #[inline]
    pub fn emit(&mut self, now: Timestamp, series: Series, value: u32) {
        let State { on: true, clock, buckets, pace, stats, .. } = &mut self.state else { return };
        let Some((declared, slot)) = self.series.get_mut(series.0) else { return };
        clock.tell(now);
        self.changed = true;
        stats.handed += 1;

        let tally = self.tallies.at(series.0, clock.wall);
        tally.count += 1;
        tally.peak = tally.peak.max(value);
        if declared.timed {
            tally.latency[latency_bin(value)] += 1;
        }

        let slot = *slot.get_or_insert_with(|| buckets.slot_for(declared.label));
        let affordable = pace.spent(clock.steady) < self.limits.daily_bytes() / 2;
        if affordable && buckets.at(slot).take(clock.steady) {
            self.keep_row(series, value);
        } else {
            tally.held_back += 1;
            stats.dropped.held_back += 1;
        }
    }

    /// Notes how deep a queue is.
    pub fn depth(&mut self, now: Timestamp, queue: Queue, depth: u32) {
        if self.state.on && queue.0 < self.series.len() {
            self.state.clock.tell(now);
            self.changed = true;
            let tally = self.tallies.at(queue.0, self.state.clock.wall);
            tally.peak = tally.peak.max(depth);
        }
    }

    #[cold]
    fn keep_row(&mut self, series: Series, value: u32) {
        let row = Row { at: self.state.clock.wall / SECOND, value: Value::new(value) };
        self.state.draft.add_row(self.series[series.0].0.label, row);
        self.state.stats.queued += 1;
        self.draft_grew();
    }
}
