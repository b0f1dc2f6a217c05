//! The boundary around the database. Features hand it closures over [`Sql`], and know no driver.
//!
//! A closure is synchronous and runs whole or not at all, so a client that hangs up can never
//! leave a transaction half done.

mod sql;
mod sqlite;
mod writer;

use std::{path::PathBuf, sync::Arc};

use parking_lot::Mutex;
use rusqlite::Connection;
use tokio::sync::{Semaphore, watch};

pub(crate) use sql::{Column, Json, Row, Sql};
use writer::{Backlog, Writer};

/// Each holds a thread, a connection and possibly a whole tape.
const MAX_SCANS: usize = 4;

pub(crate) type StoreResult<T> = Result<T, StoreError>;

/// The database failed. What was asked of it may or may not have happened.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct StoreError(String);

impl StoreError {
    pub(crate) fn new(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        Self::new(error)
    }
}

#[derive(Clone)]
pub(crate) struct Store(Arc<Connections>);

struct Connections {
    path: PathBuf,
    idle_readers: Mutex<Vec<Connection>>,
    scans: Arc<Semaphore>,
    doorbell: watch::Sender<()>,
    // Last, so that it closes last and folds the write-ahead log into the file.
    writer: Writer,
}

impl Store {
    pub fn open(database: &str, backlog: impl Backlog) -> StoreResult<Self> {
        let path = sqlite::path(database)?;
        let connection = sqlite::open_writer(&path).map_err(|error| {
            StoreError(format!("cannot open the database {}: {error}", path.display()))
        })?;
        Ok(Self(Arc::new(Connections {
            path,
            idle_readers: Mutex::default(),
            scans: Arc::new(Semaphore::new(MAX_SCANS)),
            doorbell: watch::Sender::new(()),
            writer: Writer::start(connection, backlog).map_err(StoreError::new)?,
        })))
    }

    pub fn open_existing(database: &str) -> StoreResult<Self> {
        if !sqlite::path(database)?.exists() {
            let hint = "name the server's with --database or --config";
            return Err(StoreError(format!("there is no database at {database}; {hint}")));
        }
        Self::open(database, || false)
    }

    /// Reads a few small rows by their keys. SQLite does that in less time than it takes to reach
    /// another thread, so it runs in place.
    pub async fn lookup<T>(&self, query: impl FnOnce(&Sql) -> StoreResult<T>) -> StoreResult<T> {
        self.read_blocking(query)
    }

    /// A [`lookup`](Self::lookup) whose queries all see one snapshot.
    pub async fn lookup_together<T>(
        &self,
        queries: impl FnOnce(&Sql) -> StoreResult<T>,
    ) -> StoreResult<T> {
        self.read_blocking(|sql| sqlite::in_snapshot(sql, queries))
    }

    /// Reads any amount, from one snapshot, off the async runtime.
    pub async fn scan<T: Send + 'static>(
        &self,
        queries: impl FnOnce(&Sql) -> StoreResult<T> + Send + 'static,
    ) -> StoreResult<T> {
        let turn = self.0.scans.clone().acquire_owned().await.map_err(StoreError::new)?;
        let store = self.clone();
        let scan = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            store.read_blocking(|sql| sqlite::in_snapshot(sql, queries))
        });
        scan.await.map_err(StoreError::new)?
    }

    /// Reads on the calling thread.
    pub fn read_blocking<T>(&self, query: impl FnOnce(&Sql) -> StoreResult<T>) -> StoreResult<T> {
        let idle = self.0.idle_readers.lock().pop();
        let connection = idle.map_or_else(|| sqlite::open_reader(&self.0.path), Ok)?;
        let result = query(&Sql(&connection))?;
        self.0.idle_readers.lock().push(connection);
        Ok(result)
    }

    /// Runs a transaction. `Ok` means that it is on disk.
    pub async fn write<T: Send + 'static>(
        &self,
        transaction: impl FnOnce(&Sql) -> StoreResult<T> + Send + 'static,
    ) -> StoreResult<T> {
        let result = self.0.writer.write(transaction).await;
        self.0.doorbell.send_replace(());
        result
    }

    /// Rings after this server's commits. A listener also looks on a timer, for other servers'.
    pub fn doorbell(&self) -> watch::Receiver<()> {
        self.0.doorbell.subscribe()
    }
}
