//! From memory to the store.

use alloc::vec::Vec;

use super::{Courier, Notice, Output, State};
use crate::{
    PeerId, Timestamp,
    codec::encode,
    store::{Batch, Subject},
};

impl Courier {
    /// Whether it waits to hear how a [commit](Output::Commit) went.
    pub fn is_committing(&self) -> bool {
        self.state.committing.is_some()
    }

    /// For a while after a failed commit, the [steady time](Self::steady_time) until which it
    /// writes no more than it must.
    pub fn cramped_until(&self) -> Option<Timestamp> {
        self.is_cramped().then(|| self.cramped_until.into())
    }

    pub(super) fn is_cramped(&self) -> bool {
        self.clock.now() < self.cramped_until
    }

    pub(super) fn begin_commit(&mut self) -> Option<Batch> {
        let State { journal, stored_clock, outbox, .. } = &mut self.state;
        // An idle courier writes nothing, unless a restart would take the jump for time to spare.
        let lifetimes_at_stake = outbox.index().scheduled() > 0;
        if journal.is_empty()
            && !(lifetimes_at_stake && self.clock.was_set_back_since(stored_clock))
        {
            self.state.visible_below = self.next_serial;
            self.committed_reservations.clone_from(&self.reservations);
            return None;
        }
        if self.clock.has_left_behind(stored_clock) {
            *stored_clock = self.clock;
            journal.note(Subject::Clock);
        }
        let mut batch = core::mem::take(&mut journal.batch);
        batch.records.reserve_exact(journal.len());
        while let Some(subject) = self.state.journal.pop() {
            batch.records.push((subject.key(), self.record(subject)));
        }
        self.state.committing = Some((self.next_serial, self.reservations.clone()));
        Some(batch)
    }

    pub(super) fn on_committed(&mut self) {
        if let Some(committed) = self.state.committing.take() {
            (self.state.visible_below, self.committed_reservations) = committed;
            self.state.spent.retain(|(room, _)| self.committed_reservations.contains_key(room));
        }
    }

    /// Undoing a batch would be a second way to every state. Reloading is the way that crashes
    /// already test.
    pub(super) fn on_commit_failed(&mut self) {
        self.state = State { spent: core::mem::take(&mut self.state.spent), ..State::default() };
        self.links.drop_outgoing();
        self.reservations.clone_from(&self.committed_reservations);
        self.cramped_until = self.ack_deadline();
    }

    /// A failed commit gives reservations back, but it may have landed and used them.
    pub(super) fn take_back_used_reservations(&mut self, peer: PeerId) {
        while let Some(at) = self.state.spent.iter().position(|(_, id)| id.peer == peer) {
            let (reservation, id) = self.state.spent.swap_remove(at);
            if self.state.outbox.stored(id).is_some() {
                self.release(reservation);
            }
        }
    }

    pub(super) fn is_visible(&self, serial: u64) -> bool {
        serial < self.state.visible_below
    }

    pub(super) fn notify(&mut self, notice: Notice) {
        self.state.after_commit.push_back(Output::Notice(notice));
    }

    /// A record as it now stands, or `None` if there is none.
    fn record(&self, subject: Subject) -> Option<Vec<u8>> {
        let State { outbox, inbox, .. } = &self.state;
        Some(match subject {
            Subject::Clock => encode(&self.clock),
            Subject::Outgoing(id) => encode(&outbox.stored(id)?),
            Subject::Incoming(id) => encode(&inbox.get(id)?.stored()),
            Subject::Answer(id) => encode(inbox.window(id)?.answers.get(&id.number.seq)?),
            Subject::Counter(peer, lane) => encode(outbox.counters.get(&(peer, lane))?),
            Subject::Window(peer, stream) => encode(inbox.windows.get(&(peer, stream))?),
        })
    }
}
