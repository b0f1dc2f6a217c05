//! Messages that were sent: one record each until it settles, then one event until it is confirmed.

mod index;
mod record;

use alloc::{boxed::Box, string::String};

use core::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use slab::Slab;

use index::{Index, Place};
pub(crate) use record::{Custody, Phase, Queue, Record, Rest, Sealing, Step};

use crate::{
    MessageId, Outcome, PeerId, Settled,
    clock::Instant,
    collections::{Map, QueueMap, QueueSet},
    id::{Class, Lane, Number},
};

/// Where a record is kept. The indexes hold these, which are a sixth the size of an id.
type Slot = usize;

#[derive(Debug, Default)]
pub(crate) struct Outbox {
    records: Slab<(MessageId, Record)>,
    slots: QueueMap<MessageId, Slot>,
    index: Index,
    events: QueueMap<MessageId, (u64, Box<Settled>)>,
    event_order: QueueSet<(u64, MessageId)>,
    /// Idempotency keys, of records and of events.
    keys: Map<(PeerId, String), MessageId>,
    /// The number that the next message of each lane will have.
    pub counters: Map<(PeerId, Lane), Number>,
}

/// What is stored under a message's key. It is generic so that writing can borrow.
#[derive(Serialize, Deserialize)]
pub(crate) enum Stored<'a, R, K, O> {
    Pending(R),
    Settled {
        serial: u64,
        key: K,
        outcome: O,
        #[serde(with = "serde_bytes")]
        payload: &'a [u8],
    },
}

impl Outbox {
    pub fn get(&self, id: MessageId) -> Option<&Record> {
        self.slots.get(&id).map(|&slot| &self.records[slot].1)
    }

    pub fn records(&self) -> impl Iterator<Item = (MessageId, &Record)> {
        self.slots.iter().map(|(&id, &slot)| (id, &self.records[slot].1))
    }

    pub fn index(&self) -> &Index {
        &self.index
    }

    /// By priority, then by age, one queue after another.
    pub fn queued(
        &self,
        peer: PeerId,
        queues: RangeInclusive<Queue>,
    ) -> impl Iterator<Item = MessageId> {
        self.index.queued(peer, queues).map(|slot| self.records[slot].0)
    }

    pub fn first_in(&self, peer: PeerId, queue: Queue) -> Option<MessageId> {
        self.index.first_in(peer, queue).map(|slot| self.records[slot].0)
    }

    pub fn first_deadline(&self) -> Option<(Instant, MessageId)> {
        self.index.first_deadline().map(|(deadline, slot)| (deadline, self.records[slot].0))
    }

    pub fn least_recently_sent(&self, class: Class) -> Option<MessageId> {
        self.index.least_recently_sent(class).map(|slot| self.records[slot].0)
    }

    /// The lowest unsettled message of the stream that `id` is in.
    pub fn floor(&self, id: MessageId) -> Option<MessageId> {
        let (&floor, _) = self.slots.range(id.with_seq(0)..).next()?;
        Some(floor).filter(|floor| floor.with_seq(0) == id.with_seq(0))
    }

    pub fn with_key(&self, peer: PeerId, key: &str) -> Option<MessageId> {
        self.keys.get(&(peer, key.into())).copied()
    }

    pub fn insert(&mut self, id: MessageId, record: Record) {
        self.remember_key(id, record.key.as_ref());
        let place = Place::of(&record);
        let slot = self.records.insert((id, record));
        self.slots.insert(id, slot);
        self.index.relocate(id, slot, None, Some(place));
    }

    /// The only way to change a record, so that the indexes always follow.
    pub fn update<T>(&mut self, id: MessageId, change: impl FnOnce(&mut Record) -> T) -> Option<T> {
        let slot = *self.slots.get(&id)?;
        let (_, record) = &mut self.records[slot];
        let from = Place::of(record);
        let result = change(record);
        self.index.relocate(id, slot, Some(from), Some(Place::of(record)));
        Some(result)
    }

    /// The only way to remove a record, and it leaves the event in its place.
    pub fn settle(
        &mut self,
        id: MessageId,
        serial: u64,
        outcome: impl FnOnce(&Record) -> Outcome,
    ) -> Option<Record> {
        let slot = self.slots.remove(&id)?;
        let (_, mut record) = self.records.remove(slot);
        self.index.relocate(id, slot, Some(Place::of(&record)), None);
        let outcome = outcome(&record);
        let payload =
            if record.returned { core::mem::take(&mut record.payload) } else { [].into() };
        self.insert_event(serial, Settled { id, outcome, key: record.key.take(), payload });
        Some(record)
    }

    pub fn insert_event(&mut self, serial: u64, event: Settled) {
        self.remember_key(event.id, event.key.as_ref());
        self.event_order.insert((serial, event.id));
        self.events.insert(event.id, (serial, event.into()));
    }

    pub fn event(&self, id: MessageId) -> Option<(u64, &Settled)> {
        self.events.get(&id).map(|(serial, event)| (*serial, &**event))
    }

    /// Oldest first.
    pub fn events(&self) -> impl Iterator<Item = (u64, &Settled)> {
        self.event_order.iter().filter_map(|&(_, id)| self.event(id))
    }

    pub fn event_count(&self) -> usize {
        self.events.len()
    }

    pub fn remove_event(&mut self, id: MessageId) {
        let Some((serial, event)) = self.events.remove(&id) else { return };
        self.event_order.remove(&(serial, id));
        if let Some(key) = event.key {
            self.keys.remove(&(id.peer, key));
        }
    }

    pub fn stored(&self, id: MessageId) -> Option<Stored<'_, &Record, &Option<String>, &Outcome>> {
        self.get(id).map(Stored::Pending).or_else(|| {
            let (serial, Settled { key, outcome, payload, .. }) = self.event(id)?;
            Some(Stored::Settled { serial, key, outcome, payload })
        })
    }

    pub fn has_work_for(&self, peer: PeerId) -> bool {
        let first = *MessageId::all_of(peer).start();
        self.slots.range(first..).next().is_some_and(|(id, _)| id.peer == peer)
            || self.events.range(first..).next().is_some_and(|(id, _)| id.peer == peer)
    }

    /// Builds every index afresh from the records, and compares.
    pub fn audit(&self) -> Result<(), &'static str> {
        let mut rebuilt = Self::default();
        for (slot, &(id, ref record)) in &self.records {
            rebuilt.slots.insert(id, slot);
            rebuilt.remember_key(id, record.key.as_ref());
            rebuilt.index.relocate(id, slot, None, Some(Place::of(record)));
        }
        for (serial, event) in self.events.values() {
            rebuilt.insert_event(*serial, Settled::clone(event));
        }
        if self.events.iter().any(|(id, _)| self.slots.get(id).is_some()) {
            return Err("a settled message is still in the outbox");
        }
        let same = (&rebuilt.slots, &rebuilt.index, &rebuilt.event_order, &rebuilt.keys)
            == (&self.slots, &self.index, &self.event_order, &self.keys);
        same.then_some(()).ok_or("an index of the outbox differs from its records")
    }

    fn remember_key(&mut self, id: MessageId, key: Option<&String>) {
        if let Some(key) = key {
            self.keys.insert((id.peer, key.clone()), id);
        }
    }
}
