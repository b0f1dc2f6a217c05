//! The one way out of the outbox, and the events that it leaves.

use alloc::vec::Vec;

use super::Courier;
use crate::{
    Failure, MessageId, Outcome, PeerId, Settled,
    outbox::{Phase, Queue, Record, Rest},
    store::Subject,
};

impl Courier {
    /// Gives a message up. False if it has already settled.
    pub fn cancel(&mut self, id: MessageId) -> bool {
        let pending = self.state.outbox.get(id).is_some();
        self.fail(id, Failure::Cancelled);
        pending
    }

    /// Cancels all that is pending for a peer that is loaded, and deletes all of its records but
    /// those that the app has yet to confirm. What it sends again is no longer known for a duplicate.
    pub fn forget(&mut self, peer: PeerId) {
        let pending: Vec<_> = self.state.outbox.queued(peer, Queue::ALL).collect();
        pending.into_iter().for_each(|id| self.fail(id, Failure::Cancelled));
        while let Some(id) = self.state.inbox.first_unready_of(peer) {
            self.discard(id);
        }
        let streams: Vec<_> = self.state.inbox.windows_of(peer).map(|(it, _)| it).collect();
        streams.into_iter().for_each(|stream| self.forget_stream(peer, stream));
        let super::State { outbox, journal, .. } = &mut self.state;
        outbox.counters.retain(|&(of, lane), _| {
            if of == peer {
                journal.note(Subject::Counter(peer, lane));
            }
            of != peer
        });
    }

    /// The terminal events that are on disk and not confirmed, oldest first.
    pub fn settled(&self) -> impl Iterator<Item = &Settled> {
        let events = self.state.outbox.events();
        events.take_while(|&(serial, _)| self.is_visible(serial)).map(|(_, event)| event)
    }

    /// One message's terminal event, if it is on disk and not confirmed.
    pub fn event(&self, id: MessageId) -> Option<&Settled> {
        let (serial, event) = self.state.outbox.event(id)?;
        self.is_visible(serial).then_some(event)
    }

    /// Deletes a terminal event that the app has dealt with, and with it the last trace of its
    /// message. False if there is none.
    pub fn confirm_settled(&mut self, id: MessageId) -> bool {
        let seen = self.event(id).is_some();
        if seen {
            self.state.outbox.remove_event(id);
            self.state.journal.note(Subject::Outgoing(id));
        }
        seen
    }

    pub(super) fn fail(&mut self, id: MessageId, reason: Failure) {
        self.settle(id, |record| Outcome::Failed { reason, may_have_arrived: record.left_device });
    }

    /// Every ending comes through here. The record holds the message's timers, its transfer and its
    /// sealed bytes, so removing it removes them all; and its event is written over it, so the two
    /// cannot part. With no record there is nothing to do, which is why a late ACK changes nothing.
    pub(super) fn settle(&mut self, id: MessageId, outcome: impl FnOnce(&Record) -> Outcome) {
        let serial = self.serial();
        let Some(record) = self.state.outbox.settle(id, serial, outcome) else { return };
        self.state.journal.note(Subject::Outgoing(id));
        self.state.journal.batch.blob_deletes.extend(record.file.map(|(blob, _)| blob));
        self.state.to_dispatch.insert(id.peer);
        self.announce_floor(id);
    }

    /// The receiver may be holding a message for earlier ones that have settled since. Sending it
    /// again says that it is now the lowest.
    pub(super) fn announce_floor(&mut self, in_stream_of: MessageId) {
        let held = |record: &Record| {
            matches!(record.phase, Phase::Resting { why: Rest::Stored, .. })
                && !record.known_in_turn
        };
        if in_stream_of.lane().is_ordered()
            && let Some(floor) = self.state.outbox.floor(in_stream_of)
            && self.state.outbox.get(floor).is_some_and(held)
        {
            self.make_due(floor);
        }
    }
}
