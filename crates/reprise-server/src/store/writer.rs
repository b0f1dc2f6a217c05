//! The one thread that writes. Transactions that are waiting together share a commit, and so a
//! sync of the disk; each has a savepoint, so one that fails takes no other with it.

use std::{
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    thread::{self, JoinHandle},
    time::Duration,
};

use rusqlite::Connection;
use tokio::sync::{mpsc, oneshot};

use super::{Sql, StoreError, StoreResult};

/// Past this many, callers wait their turn holding their own data.
const MAX_WAITING: usize = 256;
/// A commit costs about as much CPU as a short replay. While there is a backlog, one is put off by
/// up to `LINGER_STEPS * LINGER_STEP`, which its callers would have spent queueing anyway.
const LINGER_STEP: Duration = Duration::from_millis(5);
const LINGER_STEPS: usize = 4;

/// Says whether work is queued that will soon have something to write.
pub(crate) trait Backlog: Fn() -> bool + Send + 'static {}
impl<F: Fn() -> bool + Send + 'static> Backlog for F {}

/// Runs a transaction, and returns what tells its caller how the commit went.
type Job = Box<dyn FnOnce(&Sql) -> Reply + Send>;
type Reply = Box<dyn FnOnce(StoreResult<()>)>;

pub(super) struct Writer {
    jobs: mpsc::Sender<Job>,
    // After `jobs`, whose closing is what ends the thread.
    _thread: JoinOnDrop,
}

impl Writer {
    pub fn start(connection: Connection, backlog: impl Backlog) -> io::Result<Self> {
        let (jobs, queue) = mpsc::channel(MAX_WAITING);
        let thread = thread::Builder::new().name("store-writer".into());
        let thread = thread.spawn(move || run(&Sql(&connection), queue, backlog))?;
        Ok(Self { jobs, _thread: JoinOnDrop(Some(thread)) })
    }

    pub async fn write<T: Send + 'static>(
        &self,
        transaction: impl FnOnce(&Sql) -> StoreResult<T> + Send + 'static,
    ) -> StoreResult<T> {
        let (reply, answer) = oneshot::channel();
        let job: Job = Box::new(move |sql| {
            let result = in_savepoint(sql, transaction);
            Box::new(move |committed| drop(reply.send(result.and_then(|ok| committed.and(Ok(ok))))))
        });
        self.jobs.send(job).await.map_err(StoreError::new)?;
        answer.await.map_err(StoreError::new)?
    }
}

fn run(sql: &Sql, mut queue: mpsc::Receiver<Job>, backlog: impl Backlog) {
    while let Some(first) = queue.blocking_recv() {
        for _ in (0..LINGER_STEPS).take_while(|_| backlog()) {
            thread::sleep(LINGER_STEP);
        }
        let rest = std::iter::from_fn(|| queue.try_recv().ok());
        commit_together(sql, [first].into_iter().chain(rest).take(MAX_WAITING));
    }
}

fn commit_together(sql: &Sql, jobs: impl Iterator<Item = Job>) {
    let began = sql.execute("BEGIN IMMEDIATE", &[]);
    let replies: Vec<_> = jobs.map(|job| job(sql)).collect();
    let committed = began.and_then(|_| sql.execute("COMMIT", &[])).map(drop);
    if !sql.0.is_autocommit() {
        let _ = sql.execute("ROLLBACK", &[]);
    }
    for reply in replies {
        reply(committed.clone());
    }
}

fn in_savepoint<T>(sql: &Sql, transaction: impl FnOnce(&Sql) -> StoreResult<T>) -> StoreResult<T> {
    // After a full disk or an I/O error SQLite may have rolled everything back by itself, and a
    // savepoint outside a transaction would commit on its own.
    if sql.0.is_autocommit() {
        return Err(StoreError::new(
            "the database is locked, or a write in the same commit failed",
        ));
    }
    sql.execute("SAVEPOINT job", &[])?;
    let result = catch_unwind(AssertUnwindSafe(|| transaction(sql)))
        .unwrap_or_else(|_| Err(StoreError::new("the transaction panicked")));
    let undone = if result.is_ok() { Ok(0) } else { sql.execute("ROLLBACK TO job", &[]) };
    match undone.and_then(|_| sql.execute("RELEASE job", &[])) {
        Ok(_) => result,
        Err(error) => {
            let _ = sql.execute("ROLLBACK", &[]);
            result.and(Err(error))
        }
    }
}

struct JoinOnDrop(Option<JoinHandle<()>>);

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        let _ = self.0.take().map(JoinHandle::join);
    }
}
