//! What the pipe keeps, as numbered records that any store with transactions can hold.

use alloc::vec::Vec;
use core::mem;

use chacha20::{ChaCha20Rng, rand_core::SeedableRng};

use super::{Attempt, Pipe, State};
use crate::{
    Limits, NewerFormat, Schema, Timestamp,
    backlog::{Backlog, Closed},
    ceiling::Buckets,
    record,
    tally::Tallies,
};

const STATE_KEY: u64 = 0;

/// What to write, all of it or none.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Changes {
    /// Records to add or replace.
    pub put: Vec<(u64, Vec<u8>)>,
    /// Every key that the store should have afterwards, in order. Any other is deleted.
    pub keep: Vec<u64>,
}

impl Pipe {
    /// Carries on from every record of a store. With none, it is new, and off. The `seed` must be
    /// fresh from the system's generator.
    pub fn open(
        schema: &Schema,
        limits: Limits,
        seed: [u8; 32],
        now: Timestamp,
        records: impl IntoIterator<Item = (u64, Vec<u8>)>,
    ) -> Result<Self, NewerFormat> {
        let (mut stored, mut backlog, mut damaged) = (None, Backlog::default(), false);
        for (key, bytes) in records {
            if key == STATE_KEY {
                stored = record::decode::<(State, u64)>(&bytes)?;
                damaged |= stored.is_none();
            } else if let Some(closed) = Closed::read(key, &bytes)? {
                let at = backlog.batches.partition_point(|other| other.key < key);
                backlog.batches.insert(at, closed);
            } else {
                damaged = true;
            }
        }
        let is_new = !damaged && backlog.batches.is_empty();
        let (mut state, events) = stored.unwrap_or_else(|| {
            let mut state = State::default();
            state.clock.tell(now);
            if !is_new {
                state.buckets = Buckets::empty(state.clock.steady);
            }
            (state, 0)
        });
        state.clock.tell(now);
        state.buckets.make_room(state.clock.steady);

        let mut pipe = Self {
            limits,
            series: schema.declared.iter().map(|&declared| (declared, None)).collect(),
            tallies: Tallies::new(schema.declared.len()),
            state,
            backlog,
            attempt: Attempt::None,
            changed: damaged,
            random: ChaCha20Rng::from_seed(seed),
        };
        pipe.count_losses(events);
        Ok(pipe)
    }

    /// What must be written, if anything. Say how that went with [`saved`](Self::saved) or
    /// [`save_failed`](Self::save_failed), before asking again.
    pub fn take_changes(&mut self) -> Option<Changes> {
        if !self.changed {
            return None;
        }
        self.count_tallies();
        self.changed = false;
        self.attempt = match mem::take(&mut self.attempt) {
            Attempt::Prepared(upload) => Attempt::Saving(upload),
            other => other,
        };
        let state = record::encode(&(&self.state, self.events_waiting()));
        let mut changes = Changes { put: [(STATE_KEY, state)].into(), keep: [STATE_KEY].into() };
        for closed in &mut self.backlog.batches {
            changes.keep.push(closed.key);
            if mem::take(&mut closed.changed) {
                changes.put.push((closed.key, closed.record.clone()));
            }
        }
        Some(changes)
    }

    /// The changes are on disk.
    pub fn saved(&mut self) {
        self.attempt = match mem::take(&mut self.attempt) {
            Attempt::Saving(upload) => Attempt::Ready(upload),
            other => other,
        };
    }

    /// The changes may not be on disk. They will be part of the next ones.
    pub fn save_failed(&mut self) {
        self.changed = true;
        self.backlog.batches.iter_mut().for_each(|closed| closed.changed = true);
    }

    /// Sets what was found against what the books say was stored.
    fn count_losses(&mut self, events_stored: u64) {
        let rows = self.backlog.rows() + self.state.draft.batch.rows();
        let events = self.events_waiting();
        let stats = &mut self.state.stats;
        stats.dropped.corrupt += stats.queued.saturating_sub(rows);
        stats.uncounted += events_stored.saturating_sub(events);
        // There are more than were stored when the books themselves were lost.
        stats.handed += rows.saturating_sub(stats.queued);
        stats.queued = rows;
    }
}
