//! The one way out of the outbox, and the events that it leaves.

use super::Courier;
use crate::{
    Failure, MessageId, Outcome, Settled,
    outbox::{Phase, Record},
    store::Subject,
};

impl Courier {
    /// Gives a message up. False if it has already settled.
    pub fn cancel(&mut self, id: MessageId) -> bool {
        self.fail(id, Failure::Cancelled)
    }

    /// The terminal events that are on disk and not confirmed, oldest first.
    pub fn settled(&self) -> impl Iterator<Item = &Settled> {
        let events = self.state.outbox.events();
        events.take_while(|&(serial, _)| self.is_visible(serial)).map(|(_, event)| event)
    }

    /// Deletes a terminal event that the app has dealt with, and with it the last trace of its
    /// message. False if there is none.
    pub fn confirm_settled(&mut self, id: MessageId) -> bool {
        let seen = self.state.outbox.event(id).is_some_and(|(serial, _)| self.is_visible(serial));
        if seen {
            self.state.outbox.remove_event(id);
            self.state.journal.note(Subject::Outgoing(id));
        }
        seen
    }

    pub(super) fn fail(&mut self, id: MessageId, reason: Failure) -> bool {
        self.settle(id, |record| Outcome::Failed { reason, may_have_arrived: record.left_device })
    }

    /// Every ending comes through here. The record holds the message's timers, its transfer and its
    /// sealed bytes, so removing it removes them all; and its event is written over it, so the two
    /// cannot part. With no record there is nothing to do, which is why a late ACK changes nothing.
    pub(super) fn settle(
        &mut self,
        id: MessageId,
        outcome: impl FnOnce(&Record) -> Outcome,
    ) -> bool {
        let serial = self.serial();
        let Some(record) = self.state.outbox.settle(id, serial, outcome) else { return false };
        self.state.journal.note(Subject::Outgoing(id));
        self.state.journal.batch.blob_deletes.extend(record.file.map(|(blob, _)| blob));
        self.state.to_dispatch.insert(id.peer);
        if id.lane().is_ordered() {
            self.unblock_successor(id);
        }
        true
    }

    /// The receiver may be holding the next message until this one comes. Sending that one again
    /// tells it the new floor.
    fn unblock_successor(&mut self, settled: MessageId) {
        let Some(next) = self.state.outbox.floor(settled).filter(|&next| next > settled) else {
            return;
        };
        let waiting = |record: &Record| matches!(record.phase, Phase::Resting { heard: true, .. });
        if self.state.outbox.get(next).is_some_and(waiting) {
            self.make_due(next);
        }
    }
}
