//! Which slots hold which record. It is all that a store keeps in memory.

use alloc::{vec, vec::Vec};

use reprise_courier::{PeerId, store::Key};

use super::{
    Result,
    slots::{ENTRY_BYTES, MAX_SLOTS, PIECE_BYTES, Piece, ROOT, Slot, Visit},
};

pub(super) const KEY_BYTES: usize = 32 + 14;
/// In the place of a piece that has decayed. No slot has this number.
pub(super) const LOST: Slot = ROOT - 1;

#[derive(Debug)]
pub(super) struct Record {
    pub key: Key,
    /// What its pieces call it.
    pub number: u16,
    /// With its key.
    pub len: usize,
    pub slots: Vec<Slot>,
}

#[derive(Debug, Default)]
pub(super) struct Index {
    /// In the order of their keys.
    pub records: Vec<Record>,
    /// How many slots have ever been written. Even an empty one takes some room.
    pub slots_written: usize,
    pub lost_pieces: usize,
}

/// What a slot was last seen to hold.
#[derive(Clone, Copy)]
struct Seen {
    record: u16,
    position: u16,
    len: u8,
}

impl Index {
    /// Also returns the slots that hold a piece which does not count.
    pub fn read(scan: &mut dyn FnMut(Visit) -> Result<()>) -> Result<(Self, Vec<Slot>)> {
        let (mut root, mut seen) = (Vec::new(), Vec::new());
        scan(&mut |slot, entry| match usize::from(slot) {
            _ if slot == ROOT => root = entry.into(),
            MAX_SLOTS.. => {}
            slot => {
                seen.resize(seen.len().max(slot + 1), None);
                seen[slot] = Piece::parse(entry).map(|Piece { record, position, bytes }| Seen {
                    record,
                    position,
                    len: bytes.len() as u8,
                });
            }
        })?;
        let counted = |slot: Slot| seen.get(usize::from(slot))?.filter(|_| has(&root, slot));

        let mut index = Self { slots_written: seen.len(), ..Self::default() };
        scan(&mut |slot, entry| {
            if let Some(Seen { record: number, position: 0, .. }) = counted(slot)
                && let Some(key) = Piece::parse(entry).and_then(|piece| key_in(piece.bytes))
            {
                index.records.retain(|older| older.number != number);
                let at = index.records.partition_point(|record| record.key < key);
                index.records.insert(at, Record { key, number, len: 0, slots: Vec::new() });
            }
        })?;

        let mut leftovers = Vec::new();
        for slot in 0..MAX_SLOTS as Slot {
            if counted(slot).and_then(|piece| index.place(slot, piece)).is_none() {
                index.lost_pieces += usize::from(has(&root, slot));
                leftovers.extend(seen.get(usize::from(slot)).copied().flatten().map(|_| slot));
            }
        }
        Ok((index, leftovers))
    }

    fn place(&mut self, slot: Slot, piece: Seen) -> Option<()> {
        let record = self.records.iter_mut().find(|record| record.number == piece.record)?;
        let position = Some(usize::from(piece.position)).filter(|&at| at < MAX_SLOTS)?;
        record.slots.resize(record.slots.len().max(position + 1), LOST);
        record.slots[position] = slot;
        record.len = record.len.max(position * PIECE_BYTES + usize::from(piece.len));
        Some(())
    }

    pub fn get(&self, key: Key) -> Option<&Record> {
        self.records.iter().find(|record| record.key == key)
    }

    pub fn records_of(&self, peer: PeerId) -> &[Record] {
        let first = self.records.partition_point(|record| record.key.peer < peer);
        let rest = &self.records[first..];
        &rest[..rest.iter().take_while(|record| record.key.peer == peer).count()]
    }

    /// Puts a record under `key`, or with `None` takes away the one that is there.
    pub fn set(&mut self, key: Key, record: Option<Record>) {
        self.records.retain(|record| record.key != key);
        if let Some(record) = record {
            let at = self.records.partition_point(|record| record.key < key);
            self.records.insert(at, record);
        }
    }

    /// A bit for each slot that counts.
    pub fn root(&self) -> Vec<u8> {
        let mut root = vec![0; self.slots_written.div_ceil(8)];
        for &slot in self.records.iter().flat_map(|record| &record.slots) {
            if let Some(byte) = root.get_mut(usize::from(slot / 8)) {
                *byte |= 1 << (slot % 8);
            }
        }
        root
    }

    /// What it takes of the flash, given what an entry of each length does.
    pub fn bytes(&self, footprint: fn(usize) -> usize) -> usize {
        let records = self.records.iter().map(|record| bytes_of(record.len, footprint));
        records.sum::<usize>() + self.slots_written * footprint(0) + footprint(ENTRY_BYTES)
    }
}

/// What a record of `len` bytes takes beyond what its slots would if they were empty.
pub(super) fn bytes_of(len: usize, footprint: fn(usize) -> usize) -> usize {
    let piece = |len| footprint(Piece::HEADER_BYTES + len) - footprint(0);
    let rest = len % PIECE_BYTES;
    len / PIECE_BYTES * piece(PIECE_BYTES) + if rest > 0 { piece(rest) } else { 0 }
}

pub(super) fn has(root: &[u8], slot: Slot) -> bool {
    root.get(usize::from(slot / 8)).is_some_and(|byte| byte & (1 << (slot % 8)) != 0)
}

fn key_in(first_piece: &[u8]) -> Option<Key> {
    let (peer, rest) = first_piece.split_first_chunk()?;
    Some(Key { peer: PeerId::from_bytes(*peer), name: *rest.first_chunk()? })
}
