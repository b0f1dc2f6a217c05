//! True time, in milliseconds, and what is going to happen.

use std::collections::BTreeMap;

use reprise_courier::{BlobId, ChunkRequest};

/// Something that happens to one node. A number is that of a link's end.
#[derive(Debug)]
pub enum Event {
    Start,
    Crash,
    Alarm,
    AppTurn,
    DiskDone,
    ReadChunk(ChunkRequest),
    HashFile(BlobId),
    Packet(usize, Vec<u8>),
    LinkUp(usize),
    LinkDown(usize),
    LinkReady(usize),
}

#[derive(Default)]
pub struct Agenda {
    now: u64,
    added: u64,
    /// By time, then in the order in which they were added.
    events: BTreeMap<(u64, u64), (usize, Event)>,
}

impl Agenda {
    pub fn now(&self) -> u64 {
        self.now
    }

    /// Returns how much time passed.
    pub fn advance_to(&mut self, at: u64) -> u64 {
        at - std::mem::replace(&mut self.now, at)
    }

    pub fn add(&mut self, after: u64, node: usize, event: Event) {
        self.added += 1;
        self.events.insert((self.now + after, self.added), (node, event));
    }

    pub fn take_by(&mut self, limit: u64) -> Option<(u64, usize, Event)> {
        let first = self.events.first_entry().filter(|first| first.key().0 <= limit)?;
        let ((at, _), (node, event)) = first.remove_entry();
        Some((at, node, event))
    }

    /// Work dies with the process that began it. Packets are still on their way.
    pub fn drop_work_of(&mut self, crashed: usize) {
        self.events
            .retain(|_, (node, event)| *node != crashed || matches!(event, Event::Packet(..)));
    }

    /// Makes everything happen now, in the order in which it would have.
    pub fn end_delays(&mut self) {
        for (node, event) in std::mem::take(&mut self.events).into_values() {
            self.add(0, node, event);
        }
    }
}
