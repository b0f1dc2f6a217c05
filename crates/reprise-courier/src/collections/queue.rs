//! Ordered collections for what mostly joins at one end and leaves at the other.
//!
//! The highest keys are in a ring, where that takes one comparison. A change deep inside the ring
//! first moves all that is below it into a B-tree. No entry moves twice, so any order of use costs
//! what a B-tree does.

use alloc::collections::{BTreeMap, VecDeque};
use core::{cmp::Ordering, ops::RangeFrom};

use crate::MessageId;

/// Shifting this many entries of the ring costs about as much as one change to a large tree.
const MAX_SHIFT: usize = 32;

#[derive(Debug)]
pub struct QueueMap<K, V> {
    /// Every key is below those of the ring.
    tree: BTreeMap<K, V>,
    ring: VecDeque<(K, V)>,
}

impl<K: Ord, V> QueueMap<K, V> {
    pub fn len(&self) -> usize {
        self.tree.len() + self.ring.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        self.tree.iter().chain(self.ring.iter().map(|(key, value)| (key, value)))
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.iter().map(|(_, value)| value)
    }

    pub fn range(&self, keys: RangeFrom<K>) -> impl Iterator<Item = (&K, &V)> {
        let (Ok(at) | Err(at)) = self.find_in_ring(&keys.start);
        let ring = self.ring.range(at..).map(|(key, value)| (key, value));
        self.tree.range(keys).chain(ring)
    }

    pub fn first_key_value(&self) -> Option<(&K, &V)> {
        self.tree.first_key_value().or_else(|| self.ring.front().map(|(key, value)| (key, value)))
    }

    pub fn insert(&mut self, key: K, value: V) {
        let is_last = match self.ring.back() {
            Some((last, _)) => last.cmp(&key).is_lt(),
            None => self.tree.is_empty(),
        };
        if is_last { self.ring.push_back((key, value)) } else { self.insert_inside(key, value) }
    }

    pub fn remove(&mut self, key: &K) -> Option<V> {
        let removed = match self.find_in_ring(key) {
            Ok(0) => self.ring.pop_front(),
            Ok(at) => {
                let at = self.bring_near_an_end(at);
                self.ring.remove(at)
            }
            Err(_) => return self.tree.remove(key),
        };
        self.shrink_if_empty();
        removed.map(|(_, value)| value)
    }

    fn shrink_if_empty(&mut self) {
        if self.ring.is_empty() {
            self.ring.shrink_to(MAX_SHIFT);
        }
    }

    #[inline(never)]
    fn insert_inside(&mut self, key: K, value: V) {
        if self.tree.last_key_value().is_some_and(|(last, _)| key <= *last) {
            self.tree.insert(key, value);
            return;
        }
        match self.find_in_ring(&key) {
            Ok(at) => self.ring[at].1 = value,
            Err(at) => {
                let at = self.bring_near_an_end(at);
                self.ring.insert(at, (key, value));
            }
        }
    }

    #[inline]
    fn find_in_ring(&self, key: &K) -> Result<usize, usize> {
        match self.ring.front().map_or(Ordering::Greater, |(first, _)| first.cmp(key)) {
            Ordering::Less => self.find_after_first(key),
            Ordering::Equal => Ok(0),
            Ordering::Greater => Err(0),
        }
    }

    /// A binary search that tries the last entry first.
    fn find_after_first(&self, key: &K) -> Result<usize, usize> {
        let (mut low, mut high) = (1, self.ring.len());
        let mut probe = high - 1;
        while low < high {
            match self.ring[probe].0.cmp(key) {
                Ordering::Less => low = probe + 1,
                Ordering::Equal => return Ok(probe),
                Ordering::Greater => high = probe,
            }
            probe = low.midpoint(high);
        }
        Err(low)
    }

    /// Returns where that place in the ring is afterwards.
    fn bring_near_an_end(&mut self, at: usize) -> usize {
        if at.min(self.ring.len() - at) <= MAX_SHIFT {
            return at;
        }
        self.tree.extend(self.ring.drain(..at));
        0
    }
}

impl<V> QueueMap<MessageId, V> {
    pub fn get(&self, id: &MessageId) -> Option<&V> {
        // Where it is, if the ring holds one stream with no gaps.
        let first = self.ring.front().map_or(0, |(first, _)| first.number.seq);
        match self.ring.get(id.number.seq.wrapping_sub(first) as usize) {
            Some((guess, value)) if guess == id => Some(value),
            _ => match self.find_in_ring(id) {
                Ok(at) => Some(&self.ring[at].1),
                Err(0) => self.tree.get(id),
                Err(_) => None,
            },
        }
    }
}

impl<K, V> Default for QueueMap<K, V> {
    fn default() -> Self {
        Self { tree: BTreeMap::new(), ring: VecDeque::new() }
    }
}

impl<K: Ord, V: PartialEq> PartialEq for QueueMap<K, V> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

#[derive(Debug, PartialEq)]
pub struct QueueSet<T: Ord>(QueueMap<T, ()>);

impl<T: Ord> QueueSet<T> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.iter().map(|(item, ())| item)
    }

    pub fn range(&self, items: RangeFrom<T>) -> impl Iterator<Item = &T> {
        self.0.range(items).map(|(item, ())| item)
    }

    pub fn first(&self) -> Option<&T> {
        self.0.first_key_value().map(|(item, ())| item)
    }

    pub fn pop_first(&mut self) -> Option<T> {
        let QueueMap { tree, ring } = &mut self.0;
        let first = if tree.is_empty() { ring.pop_front() } else { tree.pop_first() };
        self.0.shrink_if_empty();
        first.map(|(item, ())| item)
    }

    pub fn insert(&mut self, item: T) {
        self.0.insert(item, ());
    }

    pub fn remove(&mut self, item: &T) {
        self.0.remove(item);
    }
}

impl<T: Ord> Default for QueueSet<T> {
    fn default() -> Self {
        Self(QueueMap::default())
    }
}
