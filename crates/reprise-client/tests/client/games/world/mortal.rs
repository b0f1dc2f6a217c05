use std::{collections::BTreeSet, io::Read, sync::Arc};

use parking_lot::Mutex;
use reprise_client::{
    PeerId, StoreError,
    store::{Batch, BlobId, ClientStore, Draft, InMemory, Key, Store},
};

/// A store whose commits can be made to fail.
#[derive(Clone, Default)]
pub struct Mortal {
    contents: InMemory,
    fate: Arc<Mutex<Fate>>,
}

#[derive(Default)]
struct Fate {
    commits_left: Option<usize>,
    has_died: bool,
    /// Whether a commit that fails is on disk all the same.
    failures_land: bool,
}

impl Mortal {
    pub fn die_after(&self, commits: usize) {
        *self.fate.lock() = Fate { commits_left: Some(commits), ..Fate::default() };
    }

    pub fn fail_and_land(&self) {
        *self.fate.lock() = Fate { commits_left: Some(0), failures_land: true, has_died: false };
    }

    pub fn heal(&self) {
        *self.fate.lock() = Fate::default();
    }

    pub fn has_died(&self) -> bool {
        self.fate.lock().has_died
    }

    pub fn revived(&self) -> Self {
        Self { contents: self.contents.clone(), fate: Arc::default() }
    }
}

impl Store for Mortal {
    type Error = StoreError;

    fn commit(&mut self, batch: Batch) -> Result<(), StoreError> {
        let mut fate = self.fate.lock();
        fate.has_died = fate.commits_left == Some(0);
        fate.commits_left = fate.commits_left.map(|left| left.saturating_sub(1));
        if !fate.has_died || fate.failures_land {
            self.contents.commit(batch)?;
        }
        if fate.has_died { Err(StoreError::Full) } else { Ok(()) }
    }

    fn peers_needed_at_start(&mut self) -> Result<Vec<PeerId>, StoreError> {
        self.contents.peers_needed_at_start()
    }

    fn records_of(&mut self, peer: PeerId) -> Result<Vec<(Key, Vec<u8>)>, StoreError> {
        self.contents.records_of(peer)
    }

    fn read_blob(&mut self, blob: BlobId, offset: u64, len: usize) -> Result<Vec<u8>, StoreError> {
        self.contents.read_blob(blob, offset, len)
    }

    fn keep_only_blobs(&mut self, blobs: &BTreeSet<BlobId>) -> Result<(), StoreError> {
        self.contents.keep_only_blobs(blobs)
    }
}

impl ClientStore for Mortal {
    fn draft_blob(&mut self, blob: BlobId) -> Result<Box<dyn Draft>, StoreError> {
        self.contents.draft_blob(blob)
    }

    fn open_blob(&mut self, blob: BlobId) -> Result<Box<dyn Read + Send>, StoreError> {
        self.contents.open_blob(blob)
    }

    fn owner(&mut self) -> Result<Option<Vec<u8>>, StoreError> {
        self.contents.owner()
    }

    fn set_owner(&mut self, owner: &[u8]) -> Result<(), StoreError> {
        self.contents.set_owner(owner)
    }
}
