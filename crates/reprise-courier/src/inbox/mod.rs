//! Messages that have arrived, and what it takes to know a duplicate.

mod entry;
mod window;

use alloc::boxed::Box;
use core::ops::RangeBounds;

pub use entry::{Answer, AnswerError, Received};
pub(crate) use entry::{Entry, State};
pub(crate) use window::{KeptAnswer, Window};

use crate::{
    Capacity, MessageId, PeerId,
    collections::{Map, QueueMap, QueueSet, Set},
    id::{Class, Stream},
};

#[derive(Debug, Default)]
pub(crate) struct Inbox {
    entries: QueueMap<MessageId, Box<Entry>>,
    index: Index,
    pub windows: Map<(PeerId, Stream), Window>,
}

#[derive(Debug, Default, PartialEq)]
struct Index {
    /// By priority, then in the order in which they became ready.
    ready: QueueSet<(u8, u64, MessageId)>,
    unready: [Set<MessageId>; 2],
    used: [Capacity; 2],
}

impl Inbox {
    pub fn get(&self, id: MessageId) -> Option<&Entry> {
        self.entries.get(&id).map(Box::as_ref)
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values().map(Box::as_ref)
    }

    pub fn insert(&mut self, entry: Entry) {
        self.index.add(&entry);
        self.entries.insert(entry.message.id, entry.into());
    }

    pub fn remove(&mut self, id: MessageId) -> Option<Entry> {
        self.entries.remove(&id).map(|entry| *entry).inspect(|entry| self.index.remove(entry))
    }

    pub fn ready(&self) -> impl Iterator<Item = (u64, &Received)> {
        let ready = self.index.ready.iter();
        ready.filter_map(|&(_, serial, id)| Some((serial, &self.get(id)?.message)))
    }

    /// Held messages, or files that are arriving.
    pub fn unready(
        &self,
        class: Class,
        ids: impl RangeBounds<MessageId>,
    ) -> impl DoubleEndedIterator<Item = &Entry> {
        self.index.unready[class as usize].range(ids).filter_map(|&id| self.get(id))
    }

    pub fn first_unready_of(&self, peer: PeerId) -> Option<MessageId> {
        self.index.unready.iter().find_map(|ids| ids.range(MessageId::all_of(peer)).next().copied())
    }

    pub fn used(&self, class: Class) -> Capacity {
        self.index.used[class as usize]
    }

    pub fn window(&self, id: MessageId) -> Option<&Window> {
        self.windows.get(&(id.peer, id.number.stream))
    }

    pub fn windows_of(&self, peer: PeerId) -> impl Iterator<Item = (Stream, &Window)> {
        let (first, last) = Stream::ALL.into_inner();
        self.windows
            .range((peer, first)..=(peer, last))
            .map(|(&(_, stream), window)| (stream, window))
    }

    pub fn has_work_for(&self, peer: PeerId) -> bool {
        let first = *MessageId::all_of(peer).start();
        self.entries.range(first..).next().is_some_and(|(id, _)| id.peer == peer)
    }

    /// Builds the index afresh from the entries, and compares.
    pub fn audit(&self) -> Result<(), &'static str> {
        let mut rebuilt = Index::default();
        self.entries().for_each(|entry| rebuilt.add(entry));
        (rebuilt == self.index).then_some(()).ok_or("the inbox's index differs from its entries")
    }
}

impl Index {
    fn add(&mut self, entry: &Entry) {
        let (id, class) = (entry.message.id, entry.message.id.class() as usize);
        self.used[class] = self.used[class] + Capacity::one(entry.bytes());
        if let State::Ready { serial, .. } = entry.state {
            self.ready.insert((id.lane().rank(), serial, id));
        } else {
            self.unready[class].insert(id);
        }
    }

    fn remove(&mut self, entry: &Entry) {
        let (id, class) = (entry.message.id, entry.message.id.class() as usize);
        self.used[class] = self.used[class] - Capacity::one(entry.bytes());
        if let State::Ready { serial, .. } = entry.state {
            self.ready.remove(&(id.lane().rank(), serial, id));
        } else {
            self.unready[class].remove(&id);
        }
    }
}
