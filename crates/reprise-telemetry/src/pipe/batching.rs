//! From tallies and rows to closed batches.

use core::mem;

use chacha20::{ChaCha20Rng, rand_core::Rng};

use super::{Pipe, State};
use crate::{
    Timestamp,
    limits::{FULL_BATCH_BYTES, millis},
};

impl Pipe {
    /// Does what is due: closing a batch, expiring rows, and preparing an upload.
    pub fn tick(&mut self, now: Timestamp) {
        self.advance(now, millis(self.limits.batch_wait));
    }

    /// A tick that closes the batch at once. Uploads still keep to their backoff and budget.
    pub fn flush(&mut self, now: Timestamp) {
        self.advance(now, 0);
    }

    fn advance(&mut self, now: Timestamp, batch_wait: u64) {
        if !self.state.on {
            return;
        }
        self.state.clock.tell(now);
        let now = self.state.clock.steady;
        self.count_tallies();
        if self.state.draft_since.is_some_and(|since| now - since >= batch_wait) {
            self.close_draft();
        }
        let expired = self.backlog.expire_rows(now);
        self.state.stats.queued -= expired;
        self.state.stats.dropped.expired += expired;
        self.changed |= expired > 0;
        self.prepare_upload();
    }

    pub(super) fn count_tallies(&mut self) {
        for (series, rollup) in self.tallies.take() {
            self.state.draft.add_rollup(self.series[series].0.label, rollup);
            self.draft_grew();
        }
    }

    pub(super) fn draft_grew(&mut self) {
        self.state.draft_since.get_or_insert(self.state.clock.steady);
        if self.state.draft.bytes >= FULL_BATCH_BYTES {
            self.close_draft();
        }
    }

    pub(super) fn events_waiting(&self) -> u64 {
        self.backlog.events() + self.state.draft.batch.events()
    }

    fn close_draft(&mut self) {
        let State { clock, stats, draft, draft_since, .. } = &mut self.state;
        (draft.batch.id, *draft_since) = (new_id(&mut self.random), None);
        self.backlog.push(clock.steady, mem::take(draft));
        self.backlog.fit(self.limits.store_bytes(), clock, stats, || new_id(&mut self.random));
        self.changed = true;
    }
}

fn new_id(random: &mut ChaCha20Rng) -> [u8; 16] {
    let mut id = [0; 16];
    random.fill_bytes(&mut id);
    id
}
