//! A [`Store`] on NOR flash, whose power may be cut at any moment.
//!
//! `sequential-storage` keeps a map in a ring of pages, and changes one small entry atomically.
//! Here a record is cut into *pieces*, each in a numbered *slot* of that map, and one more entry,
//! the *root*, says which slots count. A batch writes the pieces that differ into free slots and
//! then writes the root, so it happens whole or not at all.
//!
//! ```
//! use reprise_courier::{PeerId, store::{Batch, Key, Store}};
//! use reprise_leaf::flash::{FlashStore, SimulatedFlash};
//!
//! let flash = SimulatedFlash::new(16);
//! let key = Key { peer: PeerId::NOBODY, name: [0x30; 14] };
//! let batch = Batch { records: vec![(key, Some(vec![7; 10_000]))], ..Batch::default() };
//! FlashStore::open(flash.clone())?.commit(batch)?;
//!
//! assert_eq!(FlashStore::open(flash)?.records_of(key.peer)?, [(key, vec![7; 10_000])]);
//! # Ok::<(), reprise_leaf::flash::FlashError>(())
//! ```

mod commit;
mod index;
mod pages;
mod simulated;
mod slots;

use alloc::{collections::BTreeSet, vec, vec::Vec};
use core::{fmt, ops::Range};

use embedded_storage::nor_flash::{NorFlash, NorFlashErrorKind};
use reprise_courier::{
    BlobId, LoadError, PeerId,
    store::{Batch, Key, Store},
};

use index::{Index, KEY_BYTES};
pub use simulated::{SimulatedFlash, Tear};
use slots::{PIECE_BYTES, Piece, Slots};

type Result<T> = core::result::Result<T, FlashError>;

/// How a [`FlashStore`] fails.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FlashError {
    /// Nothing was written. A batch that only deletes is never refused.
    #[error("the flash is full")]
    Full,
    /// The batch is there whole or not at all, and the next call finds out which.
    #[error("the flash failed: {0}")]
    Device(NorFlashErrorKind),
    /// Nothing was changed.
    #[error("the flash is in format {0}, which needs a newer release of Reprise")]
    Format(u8),
    /// The pages are in a state that no cut of the power leaves.
    #[error("the flash is damaged")]
    Damaged,
    /// The range or the chip does not suit.
    #[error("a store needs 4 whole pages of 512 bytes or more, with words of 32 bytes or less")]
    Geometry,
    /// A file was to be written or read.
    #[error("a flash store keeps no files")]
    NoFiles,
    /// The engine refused a record.
    #[error(transparent)]
    Load(#[from] LoadError),
}

/// How a [`FlashStore`] stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// Bytes that its records take, with all overhead.
    pub used: usize,
    /// Bytes that they may take, both versions of a changed piece included.
    pub capacity: usize,
    /// Pages erased since it was opened.
    pub erases: u32,
    /// Pieces that were found to have decayed.
    pub lost_pieces: usize,
}

/// Records on flash. It keeps no files, and deletes a record that is set aside.
pub struct FlashStore<F: NorFlash> {
    slots: Slots<F>,
    index: Index,
    /// A write failed, so the index must be read again.
    is_stale: bool,
}

impl<F: NorFlash> FlashStore<F> {
    /// Uses all of `flash`. Pages that hold anything but a store are erased.
    pub fn open(flash: F) -> Result<Self> {
        let end = u32::try_from(flash.capacity()).map_err(|_| FlashError::Geometry)?;
        Self::open_in(flash, 0..end)
    }

    /// [`open`](Self::open), in a range of whole pages.
    pub fn open_in(flash: F, range: Range<u32>) -> Result<Self> {
        let slots = Slots::new(flash, range)?;
        let mut store = Self { slots, index: Index::default(), is_stale: true };
        store.mount().map(|()| store)
    }

    /// How it stands.
    pub fn usage(&mut self) -> Usage {
        Usage {
            used: self.index.bytes(Slots::<F>::footprint),
            capacity: self.slots.capacity(),
            erases: self.slots.erases(),
            lost_pieces: self.index.lost_pieces,
        }
    }

    /// Erases each page once, after which nothing that was deleted or replaced can be read from the
    /// chip. Ordinary writing does the same each time that it has gone round the ring.
    pub fn scrub(&mut self) -> Result<()> {
        self.mount()?;
        self.is_stale = true;
        self.slots.go_round(&self.index.root())?;
        self.is_stale = false;
        Ok(())
    }

    /// Finishes or undoes whatever was interrupted.
    fn mount(&mut self) -> Result<()> {
        if self.is_stale {
            self.slots.repair()?;
            let (index, leftovers) = Index::read(&mut |visit| self.slots.scan(visit))?;
            self.index = index;
            if self.index.lost_pieces > 0 {
                self.slots.write_root(&self.index.root())?;
            }
            leftovers.into_iter().try_for_each(|slot| self.slots.clear(slot))?;
            self.is_stale = false;
        }
        Ok(())
    }
}

impl<F: NorFlash> Store for FlashStore<F> {
    type Error = FlashError;

    fn commit(&mut self, batch: Batch) -> Result<()> {
        if !batch.blob_writes.is_empty() {
            return Err(FlashError::NoFiles);
        }
        self.mount()?;
        self.apply(&batch)
    }

    fn peers_needed_at_start(&mut self) -> Result<Vec<PeerId>> {
        self.mount()?;
        let keys = self.index.records.iter().map(|record| record.key);
        let mut peers = Vec::new();
        for Key { peer, .. } in keys.filter(Key::is_needed_at_start) {
            if peers.last() != Some(&peer) {
                peers.push(peer);
            }
        }
        Ok(peers)
    }

    /// In one pass over the flash, however many pieces they have. A piece that is lost reads as
    /// zeros, so its record fails its checksum and is reported by the engine.
    fn records_of(&mut self, peer: PeerId) -> Result<Vec<(Key, Vec<u8>)>> {
        self.mount()?;
        let wanted = self.index.records_of(peer);
        let mut found: Vec<_> = wanted.iter().map(|it| (it.key, vec![0; it.len])).collect();
        self.slots.scan(&mut |slot, entry| {
            let Some(Piece { position, bytes, .. }) = Piece::parse(entry) else { return };
            let position = usize::from(position);
            for (record, (_, whole)) in wanted.iter().zip(&mut found) {
                let place = whole.chunks_mut(PIECE_BYTES).nth(position);
                // The slot's older entries come first, and the last overwrites them.
                if let Some(place) = place.filter(|place| place.len() == bytes.len())
                    && record.slots.get(position) == Some(&slot)
                {
                    place.copy_from_slice(bytes);
                }
            }
        })?;
        found.iter_mut().for_each(|(_, whole)| drop(whole.drain(..KEY_BYTES)));
        Ok(found)
    }

    fn read_blob(&mut self, _: BlobId, _: u64, _: usize) -> Result<Vec<u8>> {
        Err(FlashError::NoFiles)
    }

    fn keep_only_blobs(&mut self, _: &BTreeSet<BlobId>) -> Result<()> {
        Ok(())
    }
}

impl<F: NorFlash> fmt::Debug for FlashStore<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FlashStore").field("index", &self.index).finish_non_exhaustive()
    }
}
