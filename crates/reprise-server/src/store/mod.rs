//! The boundary around the database. Features hand it closures over [`Sql`], and know no driver.
//!
//! A closure is synchronous and runs whole or not at all, so a client that hangs up can never
//! leave a transaction half done. Transactions take turns, across all the servers on a database.

mod batches;
mod database;
mod doorbells;
mod driver;
mod error;
mod postgres;
mod readers;
mod release;
mod sql;
mod sqlite;
pub mod transfer;
mod value;
mod writer;

use std::{convert::Infallible, future, sync::Arc, thread, time::Duration};

use tokio::{
    sync::{Semaphore, oneshot},
    task::spawn_blocking,
    time::timeout,
};

pub(crate) use batches::Batched;
use batches::{Line, Lines};
use database::Database;
pub(crate) use doorbells::{Bell, Doorbell, Doorbells};
pub use error::StoreError;
pub(crate) use error::StoreResult;
use readers::Readers;
pub(crate) use sql::{Row, Sql};
pub(crate) use value::{Column, Json, Params, params};
use writer::{Backlog, Writer};

/// Each holds a thread, a connection and possibly a whole tape.
const MAX_SCANS: usize = 4;
/// On PostgreSQL, where each holds a thread and a connection.
const MAX_LOOKUPS: usize = 8;
/// On PostgreSQL: those two, and a few for replay workers. Five servers fit in its default of 100.
const MAX_READERS: usize = 16;
/// The longest wait for a connection, or for a place in the writer's queue.
const PATIENCE: Duration = Duration::from_secs(15);
/// The longest that lookups gather behind a batch that is under way, whose connection may be dead.
const GATHERING: Duration = Duration::from_millis(10);

#[derive(Clone)]
pub(crate) struct Store(Arc<Connections>);

struct Connections {
    database: Arc<Database>,
    readers: Readers,
    lookups: Arc<Semaphore>,
    scans: Arc<Semaphore>,
    lines: Lines,
    doorbells: Doorbells,
    // Last, so that it closes last and folds SQLite's write-ahead log into the file.
    writer: Writer,
}

impl Store {
    pub fn open(database: &str, backlog: impl Backlog) -> StoreResult<Self> {
        let database = Arc::new(Database::parse(database)?);
        let writer = off_the_runtime(|| database.migrate())?;
        let most_readers = match *database {
            Database::Sqlite(_) => usize::MAX,
            Database::Postgres(_) => MAX_READERS,
        };
        Ok(Self(Arc::new(Connections {
            readers: Readers::new(database.clone(), most_readers),
            lookups: Arc::new(Semaphore::new(MAX_LOOKUPS)),
            scans: Arc::new(Semaphore::new(MAX_SCANS)),
            lines: Lines::default(),
            doorbells: Doorbells::new(),
            writer: Writer::start(database.clone(), writer, backlog)?,
            database,
        })))
    }

    pub fn open_existing(database: &str) -> StoreResult<Self> {
        off_the_runtime(|| Database::parse(database)?.open_existing())?;
        Self::open(database, || false)
    }

    /// Reads a few small rows by their keys.
    pub async fn lookup<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Sql) -> StoreResult<T> + Send + 'static,
    ) -> StoreResult<T> {
        match *self.0.database {
            // That takes it less time than reaching another thread would.
            Database::Sqlite(_) => self.read_blocking(query),
            Database::Postgres(_) => self.read_on_a_thread(&self.0.lookups, query).await,
        }
    }

    /// A [`lookup`](Self::lookup) that shares its trip to PostgreSQL with others of its kind.
    pub async fn lookup_batched<B: Batched>(&self, call: B) -> StoreResult<B::Answer> {
        if let Database::Sqlite(_) = *self.0.database {
            return self.read_blocking(|sql| call.answer_alone(sql));
        }
        let (line, (reply, answer)) = (self.0.lines.of::<B>(), oneshot::channel());
        if line.join(call, reply) {
            // A task of its own, since the others wait for it even if this caller hangs up.
            tokio::spawn(self.clone().look_up_all(line));
        }
        answer.await.map_err(StoreError::new)?
    }

    /// A [`lookup`](Self::lookup) whose queries all see one snapshot.
    pub async fn lookup_together<T: Send + 'static>(
        &self,
        queries: impl FnOnce(&Sql) -> StoreResult<T> + Send + 'static,
    ) -> StoreResult<T> {
        self.lookup(|sql| sql.in_snapshot(queries)).await
    }

    /// Reads any amount, from one snapshot.
    pub async fn scan<T: Send + 'static>(
        &self,
        queries: impl FnOnce(&Sql) -> StoreResult<T> + Send + 'static,
    ) -> StoreResult<T> {
        self.read_on_a_thread(&self.0.scans, |sql| sql.in_snapshot(queries)).await
    }

    /// Reads on the calling thread, which must not be one that runs async tasks.
    pub fn read_blocking<T>(&self, query: impl FnOnce(&Sql) -> StoreResult<T>) -> StoreResult<T> {
        self.0.readers.read(query)
    }

    /// Runs a transaction. `Ok` means that it is on disk.
    pub async fn write<T: Send + 'static>(
        &self,
        transaction: impl FnOnce(&Sql) -> StoreResult<T> + Send + 'static,
    ) -> StoreResult<T> {
        let result = self.0.writer.write(transaction).await;
        self.0.doorbells.ring(Bell::Commit);
        result
    }

    /// A [`write`](Self::write) that shares its statements with others of its kind.
    pub async fn write_batched<B: Batched>(&self, call: B) -> StoreResult<B::Answer> {
        let result = self.0.writer.write_batched(self.0.lines.of(), call).await;
        self.0.doorbells.ring(Bell::Commit);
        result
    }

    pub fn doorbells(&self) -> &Doorbells {
        &self.0.doorbells
    }

    /// Passes rings between this server and the others on its database.
    pub async fn pass_rings_forever(&self) -> Infallible {
        match &*self.0.database {
            Database::Sqlite(_) => future::pending().await,
            Database::Postgres(address) => postgres::pass_rings(address, self.doorbells()).await,
        }
    }

    async fn look_up_all<B: Batched>(self, line: Arc<Line<B>>) {
        let _turn = timeout(GATHERING, line.under_way.lock()).await;
        let (batch, callers) = line.take_all();
        let mut answers = self.lookup(move |sql| B::answer(sql, &batch)).await.map(Vec::into_iter);
        for caller in callers {
            let answer = answers.as_mut().map(Iterator::next).map_err(|error| error.clone());
            let _hung_up = answer.transpose().map(|answer| caller.send(answer));
        }
    }

    async fn read_on_a_thread<T: Send + 'static>(
        &self,
        turns: &Arc<Semaphore>,
        queries: impl FnOnce(&Sql) -> StoreResult<T> + Send + 'static,
    ) -> StoreResult<T> {
        let turn = timeout(PATIENCE, turns.clone().acquire_owned()).await;
        let (turn, store) = (turn.map_err(|_| too_busy())?, self.clone());
        let read = spawn_blocking(move || {
            let _turn = turn;
            store.read_blocking(queries)
        });
        read.await.map_err(StoreError::new)?
    }
}

/// A connection to PostgreSQL has a runtime of its own, which cannot be entered from another.
fn off_the_runtime<T: Send>(work: impl FnOnce() -> StoreResult<T> + Send) -> StoreResult<T> {
    let done = thread::scope(|scope| scope.spawn(work).join());
    done.unwrap_or_else(|_| Err(StoreError::new("opening the database panicked")))
}

fn too_busy() -> StoreError {
    StoreError::new("the database has not kept up")
}
