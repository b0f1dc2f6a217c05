//! True time, in milliseconds, and what is going to happen.

use std::collections::BTreeMap;

pub struct Agenda<Event> {
    now: u64,
    added: u64,
    /// By time, then in the order in which they were added.
    events: BTreeMap<(u64, u64), (usize, Event)>,
}

impl<Event> Agenda<Event> {
    pub fn new() -> Self {
        Self { now: 0, added: 0, events: BTreeMap::new() }
    }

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

    /// Work dies with the process that began it.
    pub fn drop_work_of(&mut self, crashed: usize, outlives: fn(&Event) -> bool) {
        self.events.retain(|_, (node, event)| *node != crashed || outlives(event));
    }

    /// Makes everything happen now, in the order in which it would have.
    pub fn end_delays(&mut self) {
        for (node, event) in std::mem::take(&mut self.events).into_values() {
            self.add(0, node, event);
        }
    }
}
