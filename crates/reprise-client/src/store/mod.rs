//! Where a client keeps its records and files.

mod blobs;
mod folders;
mod key;
mod memory;
pub(crate) mod named;
pub(crate) mod owner;
mod room;
mod sqlite;

use std::{
    io::{self, Read, Write},
    path::PathBuf,
};

pub(crate) use folders::{create_folder, sync_folder};
pub use key::StoreKey;
pub use memory::InMemory;
pub use reprise_courier::{
    BlobId, LoadError,
    store::{Batch, BlobWrite, Key, Store},
};
pub use sqlite::SqliteStore;

/// A [`Store`] whose blobs other threads can stream, so that a large file holds up nothing.
pub trait ClientStore: Store<Error = StoreError> + Send {
    /// Starts a new blob.
    fn draft_blob(&mut self, blob: BlobId) -> Result<Box<dyn Draft>, StoreError>;

    /// Reads a blob from its start.
    fn open_blob(&mut self, blob: BlobId) -> Result<Box<dyn Read + Send>, StoreError>;

    /// What [`set_owner`](Self::set_owner) was last given, if it ever was called.
    fn owner(&mut self) -> Result<Option<Vec<u8>>, StoreError>;

    /// Keeps the record of whose store this is, which is secret. `Ok` means that it is on disk.
    fn set_owner(&mut self, owner: &[u8]) -> Result<(), StoreError>;

    /// Erases what is left of the records that were deleted or replaced, since old keys would open
    /// old messages. It is called some seconds after a commit.
    fn scrub(&mut self) -> Result<(), StoreError> {
        Ok(())
    }
}

/// A blob that is being written. It is no part of the store yet, so no sweep can take it, and
/// dropping it leaves nothing behind. `flush` puts it on disk.
pub trait Draft: Write + Send {
    /// Makes it a blob, for good.
    fn publish(self: Box<Self>) -> Result<(), StoreError>;
}

/// How a store fails.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says it")]
pub enum StoreError {
    #[error("the disk is full, or the store has reached its quota")]
    Full,
    #[error("{} is in use by another client", .0.display())]
    InUse(PathBuf),
    #[error("the key is not the one that the store was made with")]
    WrongKey,
    #[error("the store belongs to another identity, or to one that the app must supply")]
    WrongIdentity,
    #[error(
        "the store has schema {found}, from a newer release of Reprise; this one knows {known}"
    )]
    NewerSchema { found: i64, known: i64 },
    #[error(transparent)]
    NewerRecords(#[from] LoadError),
    #[error("the database is damaged: {0}")]
    Damaged(String),
    #[error("a stored file is missing, or shorter than its record says")]
    BlobMissing,
    #[error("the store failed: {0}")]
    Failed(String),
}

impl From<io::Error> for StoreError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::Full,
            _ => Self::Failed(error.to_string()),
        }
    }
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::ErrorCode::{DatabaseCorrupt, DiskFull, NotADatabase};
        match error.sqlite_error_code() {
            Some(DiskFull) => Self::Full,
            Some(DatabaseCorrupt | NotADatabase) => Self::Damaged(error.to_string()),
            _ => Self::Failed(error.to_string()),
        }
    }
}
