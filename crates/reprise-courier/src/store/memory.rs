use alloc::{
    collections::{BTreeMap, BTreeSet},
    vec::Vec,
};

use super::{Batch, BlobWrite, Key, Store};
use crate::{BlobId, LoadError, PeerId};

/// A store that lasts as long as the process, for tests and for what may be lost.
#[derive(Debug, Clone, Default)]
pub struct MemoryStore {
    /// The records.
    pub records: BTreeMap<Key, Vec<u8>>,
    /// Records that were found damaged.
    pub set_aside: BTreeMap<Key, Vec<u8>>,
    /// The bytes of files.
    pub blobs: BTreeMap<BlobId, Vec<u8>>,
}

/// How a [`MemoryStore`] fails.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum MemoryError {
    #[error("{0:?} is missing, or shorter than its record says")]
    Blob(BlobId),
    #[error(transparent)]
    Load(#[from] LoadError),
}

impl MemoryStore {
    /// An empty store.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Store for MemoryStore {
    type Error = MemoryError;

    fn commit(&mut self, batch: Batch) -> Result<(), MemoryError> {
        for BlobWrite { blob, offset, bytes } in batch.blob_writes {
            let start = usize::try_from(offset).map_err(|_| MemoryError::Blob(blob))?;
            let (blob, end) = (self.blobs.entry(blob).or_default(), start + bytes.len());
            blob.resize(blob.len().max(end), 0);
            blob[start..end].copy_from_slice(&bytes);
        }
        for key in batch.set_aside {
            self.set_aside.extend(self.records.remove_entry(&key));
        }
        for (key, record) in batch.records {
            match record {
                Some(record) => self.records.insert(key, record),
                None => self.records.remove(&key),
            };
        }
        for blob in batch.blob_deletes {
            self.blobs.remove(&blob);
        }
        Ok(())
    }

    fn peers_needed_at_start(&mut self) -> Result<Vec<PeerId>, MemoryError> {
        let needed = self.records.keys().filter(|key| key.is_needed_at_start());
        let mut peers: Vec<_> = needed.map(|key| key.peer).collect();
        peers.dedup();
        Ok(peers)
    }

    fn records_of(&mut self, peer: PeerId) -> Result<Vec<(Key, Vec<u8>)>, MemoryError> {
        let keys = Key { peer, name: [0; _] }..=Key { peer, name: [u8::MAX; _] };
        Ok(self.records.range(keys).map(|(key, record)| (*key, record.clone())).collect())
    }

    fn read_blob(&mut self, blob: BlobId, offset: u64, len: usize) -> Result<Vec<u8>, MemoryError> {
        let read = || self.blobs.get(&blob)?.get(usize::try_from(offset).ok()?..)?.get(..len);
        read().map(Vec::from).ok_or(MemoryError::Blob(blob))
    }

    fn keep_only_blobs(&mut self, blobs: &BTreeSet<BlobId>) -> Result<(), MemoryError> {
        self.blobs.retain(|blob, _| blobs.contains(blob));
        Ok(())
    }
}
