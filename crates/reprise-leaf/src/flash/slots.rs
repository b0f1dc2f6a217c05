//! The map on the flash: a root, and slots that each hold a piece or nothing.

use alloc::vec::Vec;
use core::ops::Range;

use embassy_futures::block_on;
use embedded_storage::nor_flash::{NorFlash, NorFlashErrorKind};
use sequential_storage::{
    Error,
    cache::{Cache, Uncached, key_pointers::ArrayKeyPointers},
    map::{MapConfig, MapStorage},
};

use super::{FlashError, Result, pages::Pages};

/// A ratchet's step changes a few dozen bytes of a record of kilobytes, so pieces are small.
pub(super) const PIECE_BYTES: usize = 128;
/// What a slot holds at most.
pub(super) const ENTRY_BYTES: usize = Piece::HEADER_BYTES + PIECE_BYTES;
/// The root is one entry, with a bit for each.
pub(super) const MAX_SLOTS: usize = 8 * ENTRY_BYTES;
pub(super) const ROOT: Slot = Slot::MAX;
/// Two conversations' pieces, which are then compared without a search.
const REMEMBERED_SLOTS: usize = 48;
/// A slot's number and its entry, rounded up to the largest word.
const BUFFER_BYTES: usize = (size_of::<Slot>() + ENTRY_BYTES).next_multiple_of(32);

pub(super) type Slot = u16;
/// Takes a slot, or the root, and its entry.
pub(super) type Visit<'a> = &'a mut dyn FnMut(Slot, &[u8]);
type Remembered = Cache<Uncached, Uncached, ArrayKeyPointers<Slot, REMEMBERED_SLOTS>, Slot>;

/// Part of a record, whose bytes are its key and then its value.
#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    pub record: u16,
    pub position: u16,
    pub bytes: &'a [u8],
}

impl<'a> Piece<'a> {
    pub const HEADER_BYTES: usize = 4;

    pub fn parse(entry: &'a [u8]) -> Option<Self> {
        let (&[r0, r1, p0, p1], bytes) = entry.split_first_chunk()?;
        let (record, position) = (u16::from_le_bytes([r0, r1]), u16::from_le_bytes([p0, p1]));
        Some(Self { record, position, bytes })
    }

    pub fn entry(self) -> Vec<u8> {
        [&self.record.to_le_bytes()[..], &self.position.to_le_bytes(), self.bytes].concat()
    }
}

#[repr(align(4))]
struct Buffer([u8; BUFFER_BYTES]);

pub(super) struct Slots<F: NorFlash> {
    map: MapStorage<Slot, Pages<F>, Remembered>,
    buffer: Buffer,
}

impl<F: NorFlash> Slots<F> {
    pub fn new(flash: F, range: Range<u32>) -> Result<Self> {
        let pages = Pages::new(flash, range).ok_or(FlashError::Geometry)?;
        let config = MapConfig::try_new(0..pages.count * Pages::<F>::BODY as u32);
        let cache = Cache::new(Uncached, Uncached, ArrayKeyPointers::new());
        let map = MapStorage::new(pages, config.map_err(|_| FlashError::Geometry)?, cache);
        Ok(Self { map, buffer: Buffer([0; _]) })
    }

    /// What an entry of `len` bytes takes of the flash.
    pub fn footprint(len: usize) -> usize {
        Pages::<F>::WORD + (size_of::<Slot>() + len).next_multiple_of(Pages::<F>::WORD)
    }

    /// What surely fits, with room to replace any one entry. One page is always kept erased, and
    /// each other has two marks and may end in a gap too short for an entry.
    pub fn capacity(&mut self) -> usize {
        let largest = Self::footprint(ENTRY_BYTES);
        let page = Pages::<F>::BODY - 2 * Pages::<F>::WORD - largest;
        ((self.map.flash().count as usize - 1) * page).saturating_sub(largest)
    }

    pub fn erases(&mut self) -> u32 {
        self.map.flash().erases
    }

    pub fn repair(&mut self) -> Result<()> {
        self.map.flash().repair()
    }

    /// Visits every entry on the flash, oldest first, so a slot's last is what it holds.
    pub fn scan(&mut self, visit: Visit) -> Result<()> {
        let Self { map, buffer: Buffer(buffer) } = self;
        let mut entries = block_on(map.fetch_all_items(buffer)).map_err(explain)?;
        while let Some((slot, entry)) = block_on(entries.next(buffer)).map_err(explain)? {
            visit(slot, entry);
        }
        Ok(())
    }

    pub fn holds(&mut self, slot: Slot, entry: &[u8]) -> Result<bool> {
        let held = block_on(self.map.fetch_item::<&[u8]>(&mut self.buffer.0, &slot));
        Ok(held.map_err(explain)? == Some(entry))
    }

    pub fn write(&mut self, slot: Slot, entry: &[u8]) -> Result<()> {
        block_on(self.map.store_item_generic(&mut self.buffer.0, &slot, &entry)).map_err(explain)
    }

    pub fn write_root(&mut self, root: &[u8]) -> Result<()> {
        self.write(ROOT, root)
    }

    /// Or what it holds would be carried round the ring for ever.
    pub fn clear(&mut self, slot: Slot) -> Result<()> {
        self.write(slot, &[])
    }

    /// Writes the root again and again, until every page has been erased.
    pub fn go_round(&mut self, root: &[u8]) -> Result<()> {
        let mut padded = [0; ENTRY_BYTES];
        padded[..root.len()].copy_from_slice(root);
        // The first write may have an interrupted move to redo, which erases one page more.
        self.write_root(&padded)?;
        let before = self.erases();
        while self.erases().wrapping_sub(before) < self.map.flash().count {
            self.write_root(&padded)?;
        }
        Ok(())
    }
}

fn explain(error: Error<NorFlashErrorKind>) -> FlashError {
    match error {
        Error::Storage { value, .. } => FlashError::Device(value),
        Error::FullStorage => FlashError::Full,
        _ => FlashError::Damaged,
    }
}
