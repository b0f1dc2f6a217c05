//! A batch: planned in full, so that one which does not fit writes nothing, and then written.

use alloc::vec::Vec;

use embedded_storage::nor_flash::NorFlash;
use reprise_courier::store::{Batch, Key};
use reprise_node::is_message;

use super::{
    FlashError, FlashStore, Result,
    index::{KEY_BYTES, LOST, Record, bytes_of, has},
    slots::{MAX_SLOTS, PIECE_BYTES, Piece, Slot, Slots},
};

/// New messages leave this part of the store free, for the writes that settle the old ones.
const RESERVED_PART: usize = 4;

/// A record as it will be and its value, or `None` if it will be gone.
type Change<'a> = Option<(Record, &'a [u8])>;

#[derive(Default)]
struct Plan<'a> {
    changes: Vec<(Key, Change<'a>)>,
    /// Slots below this one are in use, or will be.
    next_slot: Slot,
    /// What the new pieces take.
    bytes: usize,
    adds_message: bool,
}

impl<F: NorFlash> FlashStore<F> {
    pub(super) fn apply(&mut self, batch: &Batch) -> Result<()> {
        let before = self.index.root();
        let plan = self.plan(batch, &before)?;
        self.check_room(&plan)?;

        self.is_stale = true;
        self.index.slots_written = self.index.slots_written.max(plan.next_slot.into());
        for (key, change) in plan.changes {
            if let Some((record, value)) = &change {
                for (position, &slot) in record.slots.iter().enumerate() {
                    if !has(&before, slot) {
                        self.slots.write(slot, &entry(record, value, position))?;
                    }
                }
            }
            self.index.set(key, change.map(|(record, _)| record));
        }
        let after = self.index.root();
        if after != before {
            self.slots.write_root(&after)?;
        }

        // The batch has happened. If this fails, the next call clears what is left.
        let slots = 0..self.index.slots_written as Slot;
        let mut freed = slots.filter(|&slot| has(&before, slot) && !has(&after, slot));
        self.is_stale = freed.try_for_each(|slot| self.slots.clear(slot)).is_err();
        Ok(())
    }

    fn plan<'a>(&mut self, batch: &'a Batch, root: &[u8]) -> Result<Plan<'a>> {
        let mut plan = Plan::default();
        plan.changes.extend(batch.set_aside.iter().map(|&key| (key, None)));
        for (at, (key, value)) in batch.records.iter().enumerate() {
            if batch.records[at + 1..].iter().all(|(later, _)| later != key) {
                let change = match value {
                    Some(value) => Some((self.place(*key, value, root, &mut plan)?, &value[..])),
                    None => None,
                };
                plan.changes.push((*key, change));
            }
        }
        Ok(plan)
    }

    /// A piece that has not changed keeps its slot, and each other gets the lowest that is free.
    fn place(&mut self, key: Key, value: &[u8], root: &[u8], plan: &mut Plan) -> Result<Record> {
        let old = self.index.get(key);
        plan.adds_message |= old.is_none() && is_message(key);
        let number = old.map_or_else(|| self.unused_number(plan), |old| old.number);
        let mut record = Record { key, number, len: KEY_BYTES + value.len(), slots: Vec::new() };
        for position in 0..record.len.div_ceil(PIECE_BYTES) {
            let entry = entry(&record, value, position);
            let slot = match old.and_then(|old| old.slots.get(position)) {
                Some(&slot) if slot != LOST && self.slots.holds(slot, &entry)? => slot,
                _ => {
                    let free = (plan.next_slot..MAX_SLOTS as Slot).find(|&slot| !has(root, slot));
                    let slot = free.ok_or(FlashError::Full)?;
                    plan.next_slot = slot + 1;
                    plan.bytes +=
                        bytes_of(entry.len() - Piece::HEADER_BYTES, Slots::<F>::footprint);
                    slot
                }
            };
            record.slots.push(slot);
        }
        Ok(record)
    }

    fn unused_number(&self, plan: &Plan) -> u16 {
        let planned = plan.changes.iter().filter_map(|(_, change)| Some(&change.as_ref()?.0));
        let records = self.index.records.iter().chain(planned);
        let is_unused = |&number: &u16| records.clone().all(|record| record.number != number);
        (0..u16::MAX).find(is_unused).unwrap_or(u16::MAX)
    }

    fn check_room(&mut self, plan: &Plan) -> Result<()> {
        let footprint = Slots::<F>::footprint;
        let new_slots = usize::from(plan.next_slot).saturating_sub(self.index.slots_written);
        let bytes = self.index.bytes(footprint) + plan.bytes + new_slots * footprint(0);
        let allowed = |all: usize| if plan.adds_message { all - all / RESERVED_PART } else { all };
        let fits = bytes <= allowed(self.slots.capacity())
            && usize::from(plan.next_slot) <= allowed(MAX_SLOTS);
        if fits || plan.bytes == 0 { Ok(()) } else { Err(FlashError::Full) }
    }
}

/// What the slot of a record's piece is to hold.
fn entry(record: &Record, value: &[u8], position: usize) -> Vec<u8> {
    let (peer, start) = (record.key.peer.to_bytes(), position * PIECE_BYTES);
    let whole = peer.iter().chain(&record.key.name).chain(value);
    let bytes: Vec<_> = whole.skip(start).take(PIECE_BYTES).copied().collect();
    Piece { record: record.number, position: position as u16, bytes: &bytes }.entry()
}
