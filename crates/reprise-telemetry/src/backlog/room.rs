//! How the backlog keeps to its bounds: rows go first, and then rollups are merged.

use alloc::vec::Vec;
use core::mem;

use super::{Backlog, Closed, Draft};
use crate::{
    Stats,
    clock::Clock,
    limits::{DAY, FULL_BATCH_BYTES, HOUR, ROW_LIFETIME, SECOND},
    name::Label,
    wire::{Batch, Rollup, Span},
};

/// Rollups older than the age are merged into the span, a step at a time until there is room.
const MERGES: [(Option<u64>, Span); 4] = [
    (Some(HOUR), Span::Hour),
    (Some(2 * DAY), Span::Day),
    (Some(30 * DAY), Span::Days),
    (None, Span::Days),
];

impl Backlog {
    /// Returns how many rows were too old.
    pub fn expire_rows(&mut self, now: u64) -> u64 {
        let old = self.changeable().filter(|closed| now >= closed.closed_at + ROW_LIFETIME);
        old.filter(|closed| closed.rows > 0).map(Closed::drop_rows).sum()
    }

    pub fn fit(
        &mut self,
        limit: usize,
        clock: &Clock,
        stats: &mut Stats,
        mut new_id: impl FnMut() -> [u8; 16],
    ) {
        while self.cost() > limit {
            let Some(oldest) = self.changeable().find(|closed| closed.rows > 0) else { break };
            let rows = oldest.drop_rows();
            stats.queued -= rows;
            stats.dropped.trimmed += rows;
        }
        if self.cost() <= limit {
            return;
        }
        stats.merges += 1;
        for (age, span) in MERGES {
            let before = age.map_or(u64::MAX, |age| clock.wall.saturating_sub(age) / SECOND);
            self.merge(before, span, clock.steady, &mut new_id);
            // With room to spare, so that the next batch does not start it all again.
            if self.cost() <= limit / 4 * 3 {
                return;
            }
        }
        // One rollup of each series is too much: the store is tiny, or the names keep changing.
        while self.cost() > limit {
            let Some(lost) = self.batches.remove(1) else { break };
            stats.uncounted += lost.events;
        }
    }

    fn merge(&mut self, before: u64, span: Span, now: u64, new_id: &mut impl FnMut() -> [u8; 16]) {
        let mut rollups: Vec<(Label, Rollup)> = Vec::new();
        let changeable = self.batches.split_off(1);
        for series in changeable.into_iter().flat_map(|closed| closed.batch().series) {
            for mut rollup in series.rollups {
                if rollup.start < before {
                    rollup.widen(span);
                }
                rollups.push(((series.kind, series.reason), rollup));
            }
        }
        rollups.sort_unstable_by_key(|(label, rollup)| {
            (*label, rollup.latency.is_empty(), rollup.span, rollup.start)
        });

        let mut draft = Draft::default();
        let mut rollups = rollups.into_iter().peekable();
        while let Some((label, rollup)) = rollups.next() {
            draft.add_rollup(label, rollup);
            if draft.bytes >= FULL_BATCH_BYTES || rollups.peek().is_none() {
                self.push_apart(now, &Batch { id: new_id(), ..mem::take(&mut draft).batch });
            }
        }
    }
}

impl Closed {
    fn drop_rows(&mut self) -> u64 {
        let mut batch = self.batch();
        batch.series.retain_mut(|series| {
            series.rows.clear();
            !series.rollups.is_empty()
        });
        mem::replace(self, Self::new(self.key, self.closed_at, &batch)).rows
    }
}
