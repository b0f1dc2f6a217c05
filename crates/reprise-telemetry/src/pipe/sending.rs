//! The first batch's way out.

use core::mem;

use chacha20::rand_core::Rng;

use super::{Pipe, State};
use crate::{Answer, Timestamp, Upload, upload::Verdict};

/// An upload is handed out only when the store has the state that prepared it. After a crash the
/// same batch is therefore first again, unchanged, and its charge is remembered.
#[derive(Default)]
pub(super) enum Attempt {
    #[default]
    None,
    Prepared(Upload),
    Saving(Upload),
    Ready(Upload),
    InFlight([u8; 16]),
}

impl Pipe {
    /// Whether [`take_upload`](Self::take_upload) has one.
    pub fn has_upload(&self) -> bool {
        matches!(self.attempt, Attempt::Ready(_))
    }

    /// The request to make. There is no other until it is [answered](Self::answered).
    pub fn take_upload(&mut self) -> Option<Upload> {
        match mem::take(&mut self.attempt) {
            Attempt::Ready(upload) => {
                self.attempt = Attempt::InFlight(upload.id);
                Some(upload)
            }
            other => {
                self.attempt = other;
                None
            }
        }
    }

    /// Takes what came of an upload.
    pub fn answered(&mut self, now: Timestamp, id: [u8; 16], answer: Answer) {
        if !matches!(self.attempt, Attempt::InFlight(awaited) if awaited == id) {
            return;
        }
        (self.attempt, self.changed) = (Attempt::None, true);
        let State { clock, pace, stats, .. } = &mut self.state;
        clock.tell(now);
        let verdict = answer.verdict();
        if let Verdict::Later { at_least } = verdict {
            return pace.back_off(clock.steady, at_least, self.random.next_u32());
        }
        let Some(done) = self.backlog.batches.pop_front() else { return };
        pace.finish();
        stats.queued -= done.rows;
        if let Verdict::Taken = verdict {
            stats.sent += done.rows;
        } else {
            stats.dropped.refused += done.rows;
            stats.uncounted += done.events;
        }
    }

    pub(super) fn prepare_upload(&mut self) {
        let (now, pace) = (self.state.clock.steady, &mut self.state.pace);
        if !matches!(self.attempt, Attempt::None) || !pace.is_due(now) {
            return;
        }
        let Some(first) = self.backlog.batches.front() else { return };
        let batch = first.batch();
        let upload = Upload { id: batch.id, body: batch.encode() };
        if pace.begin(now, upload.body.len(), self.limits.daily_bytes(), self.random.next_u32()) {
            (self.attempt, self.changed) = (Attempt::Prepared(upload), true);
        }
    }
}
