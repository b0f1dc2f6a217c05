//! What the engine keeps, as keys and opaque records that any ordered store can hold.

mod journal;
mod key;
mod memory;

use alloc::{collections::BTreeSet, vec::Vec};

pub(crate) use journal::Journal;
pub use key::Key;
pub(crate) use key::Subject;
pub use memory::{MemoryError, MemoryStore};

use crate::{BlobId, FULL, LoadError, PeerId};

/// Changes that must reach the disk together, in the order of these fields. Only `records` needs to
/// be atomic: a blob that no record names is harmless, and [`Store::restore`] sweeps it up.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Batch {
    /// Written and synced first. A blob is created by its first write, even an empty one.
    pub blob_writes: Vec<BlobWrite>,
    /// Moved out of the way, in the same transaction as `records` and before them.
    pub set_aside: Vec<Key>,
    /// Each is put, or with `None` deleted.
    pub records: Vec<(Key, Option<Vec<u8>>)>,
    /// Deleted last. One that is already gone is no error.
    pub blob_deletes: Vec<BlobId>,
}

/// Bytes for one place in a blob, which may be past its end.
#[derive(Debug, Clone, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct BlobWrite {
    pub blob: BlobId,
    pub offset: u64,
    pub bytes: Vec<u8>,
}

/// What a [`Store`] loads: a [`Courier`](crate::Courier), or a layer around one that has records of its own.
pub trait Engine {
    /// Takes every record that the store has of a peer.
    fn load(&mut self, peer: PeerId, records: Vec<(Key, Vec<u8>)>) -> Result<(), LoadError>;

    /// A peer that must be loaded before anything is sent to `recipient`, if any still must.
    fn missing_for(&self, recipient: PeerId) -> Option<PeerId>;

    /// The peers that have a link up.
    fn linked_peers(&self) -> Vec<PeerId>;

    /// The blobs that its records name.
    fn blobs(&self) -> BTreeSet<BlobId>;
}

/// A store that answers at once. A host whose store does not, such as IndexedDB, makes the same
/// calls on the [`Engine`] as [`restore`](Self::restore) does.
pub trait Store {
    /// How it fails.
    type Error: From<LoadError>;

    /// Applies a batch. `Ok` means that it is on disk.
    fn commit(&mut self, batch: Batch) -> Result<(), Self::Error>;

    /// Every peer that has a key which [is needed at start](Key::is_needed_at_start).
    fn peers_needed_at_start(&mut self) -> Result<Vec<PeerId>, Self::Error>;

    /// Every record of one peer.
    fn records_of(&mut self, peer: PeerId) -> Result<Vec<(Key, Vec<u8>)>, Self::Error>;

    /// Exactly `len` bytes of a blob.
    fn read_blob(&mut self, blob: BlobId, offset: u64, len: usize) -> Result<Vec<u8>, Self::Error>;

    /// Deletes every other blob.
    fn keep_only_blobs(&mut self, blobs: &BTreeSet<BlobId>) -> Result<(), Self::Error>;

    /// Loads what an engine needs when it is new, or when a commit has failed.
    fn restore(&mut self, engine: &mut dyn Engine) -> Result<(), Self::Error> {
        for peer in self.peers_needed_at_start()?.into_iter().chain(engine.linked_peers()) {
            self.load_into(engine, peer)?;
        }
        if FULL { self.keep_only_blobs(&engine.blobs()) } else { Ok(()) }
    }

    /// Loads a peer unless it is loaded. Do it before sending to the peer, or bringing up its link.
    fn load_into(&mut self, engine: &mut dyn Engine, peer: PeerId) -> Result<(), Self::Error> {
        while let Some(missing) = engine.missing_for(peer) {
            engine.load(missing, self.records_of(missing)?)?;
        }
        Ok(())
    }
}
