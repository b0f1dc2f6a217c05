//! Encrypted records in SQLite, and blobs in files beside it.

mod header;
mod open;
mod records;

use std::{
    collections::BTreeSet,
    io::Read,
    path::{self, Path},
};

use reprise_seal::RecordCipher;
use rusqlite::Connection;

use super::{
    Batch, BlobId, ClientStore, Draft, Key, Store, StoreError, StoreKey,
    blobs::Blobs,
    create_folder,
    room::{self, Room},
    sync_folder,
};
use crate::PeerId;
use records::Records;

const DATABASE: &str = "courier.db";

/// A store in a folder, which it has to itself until it is dropped.
#[derive(Debug)]
pub struct SqliteStore {
    db: Connection,
    cipher: RecordCipher,
    blobs: Blobs,
    room: Room,
    /// A commit whose sync failed may be whole in the log: unseen now, and back after a crash.
    log_in_doubt: bool,
    /// Whether SQLite is set to overwrite the pages that it frees.
    wipes: bool,
    /// Last, so that it outlasts the connection.
    _lock: open::Lock,
}

impl SqliteStore {
    /// Opens the store in `folder`, or makes one under `key`. `quota` bounds the database, in bytes.
    pub fn open(
        folder: impl AsRef<Path>,
        key: &StoreKey,
        quota: Option<u64>,
    ) -> Result<Self, StoreError> {
        let folder = folder.as_ref();
        Self::open_in(folder, key, quota).map_err(|error| match error {
            StoreError::Failed(why) => StoreError::Failed(format!("{}: {why}", folder.display())),
            other => other,
        })
    }

    fn open_in(folder: &Path, key: &StoreKey, quota: Option<u64>) -> Result<Self, StoreError> {
        let folder = path::absolute(folder)?;
        create_folder(&folder)?;
        let lock = open::Lock::take(&folder)?;
        let cipher = header::unlock(&folder, key)?;
        let db = open::database(&folder.join(DATABASE))?;
        let blobs = Blobs::open(folder.join("blobs"))?;
        let room = Room::new(&db, folder.join("spare"), quota)?;
        sync_folder(&folder)?;
        Ok(Self { db, cipher, blobs, room, log_in_doubt: false, wipes: false, _lock: lock })
    }

    fn records(&mut self) -> Records<'_> {
        Records::new(&self.db, &mut self.cipher)
    }

    fn write(&mut self, batch: &Batch) -> Result<(), StoreError> {
        if !batch.blob_writes.is_empty() {
            self.room.keep_spare()?;
            self.blobs.write(&batch.blob_writes)?;
        }
        self.wipe_unless_full()?;
        let transaction = self.db.transaction()?;
        let mut records = Records::new(&transaction, &mut self.cipher);
        let may_be_refused = self.room.is_limited() && records.adds_work(batch)?;
        let pages_before = may_be_refused.then(|| room::page_count(&transaction)).transpose()?;
        records.write(batch)?;
        if let Some(pages_before) = pages_before {
            self.room.admit(&transaction, pages_before)?;
        }
        let committed = transaction.commit().map_err(StoreError::from);
        self.log_in_doubt |= committed.as_ref().is_err_and(|error| *error != StoreError::Full);
        committed
    }

    /// Wiping a page writes it to the log, so on a full disk it would keep the queue from draining.
    fn wipe_unless_full(&mut self) -> rusqlite::Result<()> {
        let wipes = self.room.has_spare();
        if wipes != self.wipes {
            self.db.pragma(None, "secure_delete", if wipes { "ON" } else { "FAST" }, |_| Ok(()))?;
            self.wipes = wipes;
        }
        Ok(())
    }

    /// After a checkpoint the log is written again from its start, in room that it already has.
    fn make_room(&mut self) {
        self.room.free_spare();
        self.checkpoint("RESTART").ok();
    }

    fn clear_doubt(&mut self) -> Result<(), StoreError> {
        if self.log_in_doubt {
            self.checkpoint("TRUNCATE")?;
            self.log_in_doubt = false;
        }
        Ok(())
    }

    fn checkpoint(&self, mode: &str) -> rusqlite::Result<()> {
        self.db.pragma(None, "wal_checkpoint", mode, |_| Ok(()))
    }
}

impl Store for SqliteStore {
    type Error = StoreError;

    fn commit(&mut self, batch: Batch) -> Result<(), StoreError> {
        let written = self.write(&batch);
        match written {
            Ok(()) => batch.blob_deletes.into_iter().for_each(|blob| self.blobs.delete(blob)),
            Err(StoreError::Full) => self.make_room(),
            Err(_) => {}
        }
        written
    }

    fn peers_needed_at_start(&mut self) -> Result<Vec<PeerId>, StoreError> {
        self.clear_doubt()?;
        Ok(self.records().peers_needed_at_start()?)
    }

    fn records_of(&mut self, peer: PeerId) -> Result<Vec<(Key, Vec<u8>)>, StoreError> {
        Ok(self.records().of(peer)?)
    }

    fn read_blob(&mut self, blob: BlobId, offset: u64, len: usize) -> Result<Vec<u8>, StoreError> {
        self.blobs.read(blob, offset, len).map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound | std::io::ErrorKind::UnexpectedEof => {
                StoreError::BlobMissing
            }
            _ => error.into(),
        })
    }

    fn keep_only_blobs(&mut self, blobs: &BTreeSet<BlobId>) -> Result<(), StoreError> {
        Ok(self.blobs.keep_only(blobs)?)
    }
}

impl ClientStore for SqliteStore {
    fn draft_blob(&mut self, blob: BlobId) -> Result<Box<dyn Draft>, StoreError> {
        self.room.keep_spare()?;
        Ok(Box::new(self.blobs.draft(blob)?))
    }

    fn open_blob(&mut self, blob: BlobId) -> Result<Box<dyn Read + Send>, StoreError> {
        Ok(Box::new(self.blobs.reader(blob)?))
    }

    fn owner(&mut self) -> Result<Option<Vec<u8>>, StoreError> {
        self.records().owner()
    }

    fn set_owner(&mut self, owner: &[u8]) -> Result<(), StoreError> {
        Ok(self.records().set_owner(owner)?)
    }

    /// On a full disk the log keeps its length, since it could not get the room back.
    fn scrub(&mut self) -> Result<(), StoreError> {
        Ok(self.checkpoint(if self.room.has_spare() { "TRUNCATE" } else { "RESTART" })?)
    }
}
