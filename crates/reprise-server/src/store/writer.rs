//! The one thread that writes. Transactions that are waiting together share a commit, and so a
//! sync of the disk; each has a savepoint, so one that fails takes no other with it. A batch is
//! one transaction, and is taken apart if it fails.

use std::{
    iter,
    panic::{AssertUnwindSafe, catch_unwind},
    slice,
    sync::Arc,
    thread::{self, JoinHandle},
    time::Duration,
};

use tokio::{
    sync::{mpsc, oneshot},
    time::timeout,
};

use super::{
    PATIENCE, Sql, StoreError, StoreResult,
    batches::{Batched, Line},
    database::Database,
    driver::Role,
    too_busy,
};

/// Past this many, callers wait their turn holding their own data.
const MAX_WAITING: usize = 256;
/// Past 64 savepoints in a transaction, PostgreSQL slows down every reader.
const MAX_TOGETHER: usize = 64;
/// A commit costs about as much CPU as a short replay. While there is a backlog, one that is not
/// full is put off by up to `LINGER_STEPS * LINGER_STEP`, which its callers would have spent
/// queueing anyway.
const LINGER_STEP: Duration = Duration::from_millis(5);
const LINGER_STEPS: usize = 10;

/// Says whether work is queued that will soon have something to write.
pub(crate) trait Backlog: Fn() -> bool + Send + 'static {}
impl<F: Fn() -> bool + Send + 'static> Backlog for F {}

/// Runs a transaction, and returns what tells its caller how the commit went.
type Job = Box<dyn FnOnce(&mut Group) -> Reply + Send>;
type Reply = Box<dyn FnOnce(StoreResult<()>)>;

pub(super) struct Writer {
    jobs: mpsc::Sender<Job>,
    // After `jobs`, whose closing is what ends the thread.
    _thread: JoinOnDrop,
}

impl Writer {
    pub fn start(database: Arc<Database>, sql: Sql, backlog: impl Backlog) -> StoreResult<Self> {
        let (jobs, queue) = mpsc::channel(MAX_WAITING);
        let thread = thread::Builder::new().name("store-writer".into());
        let thread = thread.spawn(move || run(&database, sql, queue, backlog));
        Ok(Self { jobs, _thread: JoinOnDrop(Some(thread.map_err(StoreError::new)?)) })
    }

    pub async fn write<T: Send + 'static>(
        &self,
        transaction: impl FnOnce(&Sql) -> StoreResult<T> + Send + 'static,
    ) -> StoreResult<T> {
        let (reply, answer) = oneshot::channel();
        let job: Job = Box::new(move |group| replying([(reply, group.in_savepoint(transaction))]));
        self.place().await?.send(job);
        answer.await.map_err(StoreError::new)?
    }

    /// Every call queues a job, which takes whichever calls are in line by then, if any.
    pub async fn write_batched<B: Batched>(
        &self,
        line: Arc<Line<B>>,
        call: B,
    ) -> StoreResult<B::Answer> {
        let (place, (reply, answer)) = (self.place().await?, oneshot::channel());
        line.join(call, reply);
        place.send(Box::new(move |group| {
            let (batch, callers) = line.take_some(MAX_TOGETHER);
            replying(callers.into_iter().zip(group.answer(&batch)))
        }));
        answer.await.map_err(StoreError::new)?
    }

    async fn place(&self) -> StoreResult<mpsc::Permit<'_, Job>> {
        timeout(PATIENCE, self.jobs.reserve())
            .await
            .map_err(|_| too_busy())?
            .map_err(StoreError::new)
    }
}

fn replying<T>(
    results: impl IntoIterator<Item = (oneshot::Sender<StoreResult<T>>, StoreResult<T>)> + 'static,
) -> Reply {
    Box::new(move |committed| {
        for (caller, result) in results {
            let _hung_up = caller.send(result.and_then(|done| committed.clone().and(Ok(done))));
        }
    })
}

fn run(database: &Database, sql: Sql, mut queue: mpsc::Receiver<Job>, backlog: impl Backlog) {
    let mut kept = Some(sql);
    while let Some(first) = queue.blocking_recv() {
        let has_room = || queue.len() + 1 < MAX_TOGETHER;
        for _ in (0..LINGER_STEPS).take_while(|_| has_room() && backlog()) {
            thread::sleep(LINGER_STEP);
        }
        let open = kept.take().filter(|sql| sql.0.is_open());
        let mut group = Group::begin(open.map_or_else(|| database.connect(Role::Writer), Ok));
        // Whoever waited for a database that did not come is told at once.
        let most = if group.0.is_ok() { MAX_TOGETHER } else { MAX_WAITING };
        let jobs = iter::once(first).chain(iter::from_fn(|| queue.try_recv().ok()));
        // Those that come while these run are left to gather, or batches would be of one or two.
        let jobs: Vec<_> = jobs.take(most).collect();
        let replies: Vec<_> = jobs.into_iter().map(|job| job(&mut group)).collect();
        let committed = group.commit().map(|sql| kept = Some(sql));
        replies.into_iter().for_each(|reply| reply(committed.clone()));
    }
}

/// An open transaction, or why it is lost. Its connection is then closed, which undoes all of it.
struct Group(StoreResult<Sql>);

impl Group {
    fn begin(connected: StoreResult<Sql>) -> Self {
        Self(connected.and_then(|sql| sql.0.begin_writing().map(|()| sql)))
    }

    fn in_savepoint<T>(
        &mut self,
        transaction: impl FnOnce(&Sql) -> StoreResult<T>,
    ) -> StoreResult<T> {
        let sql = self.0.as_ref().map_err(Clone::clone)?;
        let attempt = AssertUnwindSafe(|| {
            sql.run("SAVEPOINT job", &[])?;
            let done = transaction(sql)?;
            sql.execute("RELEASE job", &[]).map(|_| done)
        });
        let result = catch_unwind(attempt)
            .unwrap_or_else(|_| Err(StoreError::new("the transaction panicked")));
        // A full disk or a lost connection may have taken the savepoint, and everything before it.
        if let Err(cause) = &result
            && undo(sql).is_err()
        {
            self.0 = Err(cause.clone());
        }
        result
    }

    /// If a batch fails, each of its calls is tried alone.
    fn answer<B: Batched>(&mut self, batch: &[B]) -> Vec<StoreResult<B::Answer>> {
        if batch.is_empty() {
            return Vec::new();
        }
        match self.in_savepoint(|sql| B::answer(sql, batch)) {
            Ok(answers) => answers.into_iter().map(Ok).collect(),
            Err(error) if batch.len() == 1 => vec![Err(error)],
            Err(_) => batch.iter().flat_map(|call| self.answer(slice::from_ref(call))).collect(),
        }
    }

    fn commit(self) -> StoreResult<Sql> {
        self.0.and_then(|sql| sql.execute("COMMIT", &[]).map(|_| sql))
    }
}

fn undo(sql: &Sql) -> StoreResult<()> {
    let _undone_anyway = sql.0.flush();
    sql.run("ROLLBACK TO job", &[])?;
    sql.execute("RELEASE job", &[]).map(drop)
}

struct JoinOnDrop(Option<JoinHandle<()>>);

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        let _ = self.0.take().map(JoinHandle::join);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use futures_util::future::join_all;

    use super::*;

    #[tokio::test]
    async fn a_full_group_is_not_put_off() {
        const WRITES: usize = 3 * MAX_TOGETHER;
        let folder = tempfile::tempdir().unwrap();
        let database = Database::parse(folder.path().join("db").to_str().unwrap()).unwrap();
        let ((queueing, all_are_queued), (lingers, lingered)) = (channel::<()>(), channel());
        let backlog = move || all_are_queued.recv().is_err() && lingers.send(()).is_ok();
        let sql = database.migrate().unwrap();
        let writer = Writer::start(Arc::new(database), sql, backlog).unwrap();

        let mut answers = Vec::new();
        for _ in 0..WRITES {
            let (reply, answer) = oneshot::channel();
            let job: Job = Box::new(|_| replying([(reply, Ok(()))]));
            writer.place().await.unwrap().send(job);
            answers.push(answer);
        }
        drop(queueing);
        assert!(join_all(answers).await.into_iter().all(|answer| matches!(answer, Ok(Ok(())))));
        // It may have begun to wait before the first group filled.
        assert!(lingered.try_iter().count() <= 1);
    }
}
