//! The retry timers, the send queues and the eviction order.
//!
//! None of them holds anything of its own. Each entry is computed from a record by [`Place::of`],
//! and [`Index::relocate`] is the only code that changes them, so they cannot disagree with the
//! records or with each other.

use core::ops::RangeInclusive;

use super::{Queue, Record, Slot};
use crate::{
    Capacity, MessageId, PeerId,
    clock::Instant,
    collections::{Map, Set},
    id::{Class, Lane},
};

/// Where a record stands in each index.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Place {
    queue: Queue,
    serial: u64,
    deadline: Instant,
    /// A pinned message has no turn to be evicted.
    eviction_turn: Option<u64>,
    bytes: u64,
}

impl Place {
    pub fn of(record: &Record) -> Self {
        Self {
            queue: record.queue(),
            serial: record.serial,
            deadline: record.deadline(),
            eviction_turn: (!record.pinned).then_some(record.last_sent),
            bytes: record.bytes(),
        }
    }
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Index {
    peers: Map<PeerId, PeerIndex>,
    deadlines: Set<(Instant, u64, Slot)>,
    eviction: [Set<(u64, Slot)>; 2],
    used: [Capacity; 2],
    pinned: [Capacity; 2],
}

#[derive(Debug, Default, PartialEq, Eq)]
struct PeerIndex {
    /// Each queue by priority, then by age.
    queues: Set<(Queue, u8, u64, Slot)>,
    in_window: [usize; 2],
}

impl Index {
    pub(super) fn relocate(
        &mut self,
        id: MessageId,
        slot: Slot,
        from: Option<Place>,
        to: Option<Place>,
    ) {
        if from == to {
            return;
        }
        let class = id.class() as usize;
        let peer = self.peers.entry(id.peer).or_default();
        let queue = |place: Place| Some((place.queue, id.lane().rank(), place.serial, slot));
        replace(&mut peer.queues, from.and_then(queue), to.and_then(queue));
        let in_window = |place: Option<Place>| place.is_some_and(|at| at.queue >= Queue::Waiting);
        peer.in_window[class] += usize::from(in_window(to));
        peer.in_window[class] -= usize::from(in_window(from));
        if peer.queues.is_empty() {
            self.peers.remove(&id.peer);
        }

        let deadline = |place: Place| Some((place.deadline, place.serial, slot));
        replace(&mut self.deadlines, from.and_then(deadline), to.and_then(deadline));
        let turn = |place: Place| Some((place.eviction_turn?, slot));
        replace(&mut self.eviction[class], from.and_then(turn), to.and_then(turn));

        if id.lane() == Lane::CONTROL {
            return;
        }
        let size = |place: Option<Place>| {
            place.map_or_else(Capacity::default, |at| Capacity::one(at.bytes))
        };
        let if_pinned = |place: Option<Place>| size(place.filter(|at| at.eviction_turn.is_none()));
        self.used[class] = self.used[class] - size(from) + size(to);
        self.pinned[class] = self.pinned[class] - if_pinned(from) + if_pinned(to);
    }

    pub(super) fn queued(
        &self,
        peer: PeerId,
        queues: RangeInclusive<Queue>,
    ) -> impl Iterator<Item = Slot> {
        let (first, last) = queues.into_inner();
        let entries = self.peers.get(&peer).map(|index| index.queues.range((first, 0, 0, 0)..));
        let entries = entries.into_iter().flatten().take_while(move |(queue, ..)| *queue <= last);
        entries.map(|&(.., slot)| slot)
    }

    pub fn in_window(&self, peer: PeerId, class: Class) -> usize {
        self.peers.get(&peer).map_or(0, |index| index.in_window[class as usize])
    }

    pub(super) fn first_deadline(&self) -> Option<(Instant, Slot)> {
        self.deadlines.first().map(|&(deadline, _, slot)| (deadline, slot))
    }

    pub fn scheduled(&self) -> usize {
        self.deadlines.len()
    }

    pub(super) fn least_recently_sent(&self, class: Class) -> Option<Slot> {
        self.eviction[class as usize].first().map(|&(_, slot)| slot)
    }

    pub fn used(&self, class: Class) -> Capacity {
        self.used[class as usize]
    }

    pub fn pinned(&self, class: Class) -> Capacity {
        self.pinned[class as usize]
    }
}

fn replace<T: Ord>(set: &mut Set<T>, old: Option<T>, new: Option<T>) {
    if old != new {
        if let Some(old) = old {
            set.remove(&old);
        }
        if let Some(new) = new {
            set.insert(new);
        }
    }
}
