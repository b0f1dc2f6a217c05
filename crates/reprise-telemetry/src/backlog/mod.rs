//! The closed batches, oldest first, within the store's bound.
//!
//! Only the first is ever uploaded, and the ingest may have counted it already. So it alone is never
//! changed; the others may lose their rows, and be merged.

mod draft;
mod room;

use alloc::{collections::VecDeque, vec::Vec};

pub(crate) use draft::Draft;

use crate::{
    NewerFormat,
    limits::{DAY, FULL_BATCH_BYTES, RECORD_OVERHEAD},
    record,
    wire::Batch,
};

/// A batch, as the bytes of its record.
#[derive(Debug)]
pub(crate) struct Closed {
    pub key: u64,
    pub record: Vec<u8>,
    pub rows: u64,
    pub events: u64,
    /// Whether the host has yet to be given this version of it.
    pub changed: bool,
    closed_at: u64,
}

impl Closed {
    fn new(key: u64, closed_at: u64, batch: &Batch) -> Self {
        let (record, rows, events) =
            (record::encode(&(closed_at, batch)), batch.rows(), batch.events());
        Self { key, record, rows, events, changed: true, closed_at }
    }

    /// `None` if it is damaged.
    pub fn read(key: u64, record: &[u8]) -> Result<Option<Self>, NewerFormat> {
        let stored = record::decode::<(u64, Batch)>(record)?;
        Ok(stored.map(|(at, batch)| Self { changed: false, ..Self::new(key, at, &batch) }))
    }

    pub fn batch(&self) -> Batch {
        let stored = record::decode::<(u64, Batch)>(&self.record).ok().flatten();
        stored.expect("it was encoded from a batch").1
    }

    fn cost(&self) -> usize {
        self.record.len() + RECORD_OVERHEAD
    }
}

#[derive(Debug, Default)]
pub(crate) struct Backlog {
    pub batches: VecDeque<Closed>,
}

impl Backlog {
    pub fn rows(&self) -> u64 {
        self.batches.iter().map(|closed| closed.rows).sum()
    }

    pub fn events(&self) -> u64 {
        self.batches.iter().map(|closed| closed.events).sum()
    }

    /// Adds to the last batch if that has room, so that days offline take few requests.
    pub fn push(&mut self, now: u64, draft: Draft) {
        let has_room = |last: &&mut Closed| {
            last.record.len() + draft.bytes <= FULL_BATCH_BYTES && now < last.closed_at + DAY
        };
        let last = self.changeable().next_back();
        match last.filter(has_room) {
            Some(last) => {
                let mut both = Draft::of(last.batch());
                both.add_batch(draft.batch);
                *last = Closed::new(last.key, last.closed_at, &both.batch);
            }
            None => self.push_apart(now, &draft.batch),
        }
    }

    fn push_apart(&mut self, now: u64, batch: &Batch) {
        let key = self.batches.back().map_or(1, |last| last.key + 1);
        self.batches.push_back(Closed::new(key, now, batch));
    }

    fn changeable(&mut self) -> impl DoubleEndedIterator<Item = &mut Closed> {
        self.batches.iter_mut().skip(1)
    }

    fn cost(&self) -> usize {
        self.batches.iter().map(Closed::cost).sum()
    }
}
