//! From memory to the store.

use alloc::vec::Vec;

use super::{Courier, Notice, Output, State};
use crate::{
    codec::encode,
    store::{Batch, Subject},
};

impl Courier {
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
        let (changed, batch) = journal.take();
        let records = changed.into_iter().map(|subject| (subject.key(), self.record(subject)));
        let batch = Batch { records: records.collect(), ..batch };
        self.state.committing = Some((self.next_serial, self.reservations.clone()));
        Some(batch)
    }

    pub(super) fn on_committed(&mut self) {
        if let Some(committed) = self.state.committing.take() {
            (self.state.visible_below, self.committed_reservations) = committed;
        }
    }

    /// Undoing a batch would be a second way to every state. Reloading is the way that crashes
    /// already test.
    pub(super) fn on_commit_failed(&mut self) {
        self.state = State::default();
        self.links.drop_outgoing();
        let used = |reservation: &_| !self.reservations.contains_key(reservation);
        self.state.given_back = self.committed_reservations.keys().copied().filter(used).collect();
        self.reservations.clone_from(&self.committed_reservations);
        self.cramped_until = self.ack_deadline();
    }

    /// Room that a loaded message turns out to fill was not given back after all.
    pub(super) fn take_back_used_reservations(&mut self) {
        while !self.config.outbox.holds(self.stats().outbox)
            && let Some(reservation) = self.state.given_back.pop_last()
        {
            self.release(reservation);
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
