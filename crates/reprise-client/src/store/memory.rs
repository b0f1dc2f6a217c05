use std::{
    collections::BTreeSet,
    io::{self, Read, Write},
    sync::Arc,
};

use parking_lot::Mutex;
use reprise_courier::store::{MemoryError, MemoryStore};

use super::{Batch, BlobId, ClientStore, Draft, Key, Store, StoreError};
use crate::PeerId;

/// The courier's memory store, shared between threads. A clone is the same store, so a test can
/// keep one and start another client on it.
#[derive(Debug, Clone, Default)]
pub struct InMemory {
    contents: Arc<Mutex<MemoryStore>>,
    owner: Arc<Mutex<Option<Vec<u8>>>>,
}

impl Store for InMemory {
    type Error = StoreError;

    fn commit(&mut self, batch: Batch) -> Result<(), StoreError> {
        Ok(self.contents.lock().commit(batch)?)
    }

    fn peers_needed_at_start(&mut self) -> Result<Vec<PeerId>, StoreError> {
        Ok(self.contents.lock().peers_needed_at_start()?)
    }

    fn records_of(&mut self, peer: PeerId) -> Result<Vec<(Key, Vec<u8>)>, StoreError> {
        Ok(self.contents.lock().records_of(peer)?)
    }

    fn read_blob(&mut self, blob: BlobId, offset: u64, len: usize) -> Result<Vec<u8>, StoreError> {
        Ok(self.contents.lock().read_blob(blob, offset, len)?)
    }

    fn keep_only_blobs(&mut self, blobs: &BTreeSet<BlobId>) -> Result<(), StoreError> {
        Ok(self.contents.lock().keep_only_blobs(blobs)?)
    }
}

impl ClientStore for InMemory {
    fn draft_blob(&mut self, blob: BlobId) -> Result<Box<dyn Draft>, StoreError> {
        Ok(Box::new(MemoryDraft { store: self.clone(), blob, bytes: Vec::new() }))
    }

    fn open_blob(&mut self, blob: BlobId) -> Result<Box<dyn Read + Send>, StoreError> {
        let bytes =
            self.contents.lock().blobs.get(&blob).cloned().ok_or(MemoryError::Blob(blob))?;
        Ok(Box::new(io::Cursor::new(bytes)))
    }

    fn owner(&mut self) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(self.owner.lock().clone())
    }

    fn set_owner(&mut self, owner: &[u8]) -> Result<(), StoreError> {
        *self.owner.lock() = Some(owner.into());
        Ok(())
    }
}

impl From<MemoryError> for StoreError {
    fn from(error: MemoryError) -> Self {
        match error {
            MemoryError::Load(error) => error.into(),
            MemoryError::Blob(_) => Self::BlobMissing,
        }
    }
}

struct MemoryDraft {
    store: InMemory,
    blob: BlobId,
    bytes: Vec<u8>,
}

impl Write for MemoryDraft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Draft for MemoryDraft {
    fn publish(self: Box<Self>) -> Result<(), StoreError> {
        self.store.contents.lock().blobs.insert(self.blob, self.bytes);
        Ok(())
    }
}
