//! The retry timers, the send queues and the eviction order.
//!
//! None of them holds anything of its own. Each entry is computed from a record by [`Place::of`],
//! and [`Index::relocate`] is the only code that changes them, so they cannot disagree with the
//! records or with each other.

use core::ops::RangeInclusive;

use super::{Queue, Record, Slot};
use crate::{
    Capacity, LinkId, MessageId, PeerId,
    clock::Instant,
    collections::{Map, QueueSet},
    id::{Class, Lane},
};

/// Where a record stands in each index.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Place {
    queue: (usize, LinkId),
    serial: u64,
    expires_at: Instant,
    timer: Option<Instant>,
    /// A pinned message has no turn to be evicted.
    eviction_turn: Option<u64>,
    bytes: u64,
}

impl Place {
    pub fn of(record: &Record) -> Self {
        Self {
            queue: record.queue().kind_and_link(),
            serial: record.serial,
            expires_at: record.expires_at,
            timer: record.timer(),
            eviction_turn: (!record.pinned).then_some(record.last_sent),
            bytes: record.bytes(),
        }
    }
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Index {
    peers: Map<PeerId, PeerIndex>,
    expiries: QueueSet<(Instant, u64, Slot)>,
    timers: QueueSet<(Instant, u64, Slot)>,
    eviction: [QueueSet<(u64, Slot)>; 2],
    used: [Capacity; 2],
    pinned: [Capacity; 2],
}

#[derive(Debug, Default, PartialEq)]
struct PeerIndex {
    /// Each kind of queue by link, by priority, then by age.
    queues: [QueueSet<(LinkId, u8, u64, Slot)>; Queue::KINDS],
    records: usize,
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
        peer.relocate(id, slot, from, to);
        if peer.records == 0 {
            self.peers.remove(&id.peer);
        }

        let expiry = |place: Place| Some((place.expires_at, place.serial, slot));
        replace(&mut self.expiries, from.and_then(expiry), to.and_then(expiry));
        let timer = |place: Place| Some((place.timer?, place.serial, slot));
        replace(&mut self.timers, from.and_then(timer), to.and_then(timer));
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
        let (first, last) = (queues.start().kind_and_link(), queues.end().kind_and_link());
        let queues = self.peers.get(&peer).map_or(&[][..], |index| &index.queues);
        queues.iter().enumerate().skip(first.0).flat_map(move |(kind, queue)| {
            let entries =
                queue.range((if kind == first.0 { first.1 } else { LinkId(0) }, 0, 0, 0)..);
            entries.take_while(move |&&(link, ..)| (kind, link) <= last).map(|&(.., slot)| slot)
        })
    }

    pub(super) fn first_in(&self, peer: PeerId, queue: Queue) -> Option<Slot> {
        let (kind, link) = queue.kind_and_link();
        let mut entries = self.peers.get(&peer)?.queues[kind].range((link, 0, 0, 0)..);
        entries.next().filter(|&&(on, ..)| on == link).map(|&(.., slot)| slot)
    }

    pub fn in_window(&self, peer: PeerId, class: Class) -> usize {
        self.peers.get(&peer).map_or(0, |index| index.in_window[class as usize])
    }

    pub(super) fn first_deadline(&self) -> Option<(Instant, Slot)> {
        let expiry = self.expiries.first()?;
        let &(deadline, _, slot) = self.timers.first().map_or(expiry, |timer| timer.min(expiry));
        Some((deadline, slot))
    }

    pub fn scheduled(&self) -> usize {
        self.expiries.len()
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

impl PeerIndex {
    fn relocate(&mut self, id: MessageId, slot: Slot, from: Option<Place>, to: Option<Place>) {
        let (class, rank) = (id.class() as usize, id.lane().rank());
        let in_window = |queue| usize::from(queue >= Queue::Waiting.kind_and_link());
        if let Some(Place { queue: queue @ (kind, link), serial, .. }) = from {
            self.queues[kind].remove(&(link, rank, serial, slot));
            self.in_window[class] -= in_window(queue);
            self.records -= 1;
        }
        if let Some(Place { queue: queue @ (kind, link), serial, .. }) = to {
            self.queues[kind].insert((link, rank, serial, slot));
            self.in_window[class] += in_window(queue);
            self.records += 1;
        }
    }
}

#[inline]
fn replace<T: Ord>(set: &mut QueueSet<T>, old: Option<T>, new: Option<T>) {
    if old != new {
        if let Some(old) = old {
            set.remove(&old);
        }
        if let Some(new) = new {
            set.insert(new);
        }
    }
}
