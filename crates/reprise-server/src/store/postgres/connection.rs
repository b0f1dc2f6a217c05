//! A blocking connection. Statements whose answers nobody waits for go out with the next one that
//! somebody does, which saves their round trips.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    pin::pin,
    time::Duration,
};

use futures_util::{FutureExt, StreamExt, TryStreamExt};
use tokio::{
    runtime::{Builder, Runtime},
    task::yield_now,
    time::timeout,
};
use tokio_postgres::{Client, Row, Statement, types::ToSql};

use super::{Address, WRITERS_LOCK, at_once};
use crate::store::{
    StoreError, StoreResult,
    driver::{Driver, EachRow, EachRowOfSet, Role, Sets},
    value::Value,
};

/// After this long the database is taken to be out of reach.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(60);
/// Enough to make a round trip cheap, and few enough to hold in memory.
const MAX_QUEUED: usize = 64;
const ROWS_IN_HAND: usize = 64;

/// Each query is written for an index, and planned once. Left to itself, the planner would choose
/// a scan while a table is small, and keep that plan as it grows. A statement is
/// ended before we stop waiting for it, or it would keep the writers' lock.
const EVERY_SESSION: &str = "
    SET plan_cache_mode = force_generic_plan; SET jit = off;
    SET enable_seqscan = off; SET enable_bitmapscan = off;
    SET enable_hashjoin = off; SET enable_mergejoin = off;
    SET statement_timeout = '50s'";

/// A commit is on disk whatever the database's default is, or becomes. A server that freezes or is cut off while
/// it has the writers' lock loses it after ten seconds.
const WRITING_SESSION: &str = "
    SELECT set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), false);
    SET idle_in_transaction_session_timeout = '10s'; SET tcp_user_timeout = '10s';
    SET lock_timeout = '15s'";

pub(in crate::store) struct Connection {
    client: Client,
    runtime: OwnRuntime,
    statements: RefCell<HashMap<String, Statement>>,
    /// By the text of their form for one set of parameters.
    for_arrays: RefCell<HashMap<String, Statement>>,
    queued: RefCell<Vec<Request>>,
    patience: Cell<Duration>,
    timed_out: Cell<bool>,
}

struct Request {
    statement: Statement,
    params: Vec<Box<dyn ToSql + Send + Sync>>,
}

impl Request {
    fn new<P: ToSql + Send + Sync + 'static>(
        statement: Statement,
        params: impl IntoIterator<Item = P>,
    ) -> Self {
        Self { statement, params: params.into_iter().map(|param| Box::new(param) as _).collect() }
    }
}

/// It runs only while its connection is waited on, and may be dropped inside another runtime.
struct OwnRuntime(Option<Runtime>);

impl OwnRuntime {
    fn block_on<T>(&self, work: impl Future<Output = T>) -> T {
        self.0.as_ref().expect("it is there until it is dropped").block_on(work)
    }
}

impl Drop for OwnRuntime {
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}

impl Connection {
    pub fn open(address: &Address, role: Role) -> StoreResult<Self> {
        let runtime = Builder::new_current_thread().enable_all().build();
        let runtime = OwnRuntime(Some(runtime.map_err(StoreError::new)?));
        let client = runtime.block_on(async {
            let (client, socket) = address.connect().await?;
            tokio::spawn(socket);
            StoreResult::Ok(client)
        })?;
        let (statements, for_arrays, queued, timed_out) = Default::default();
        let patience = Cell::new(ANSWER_TIMEOUT);
        let connection =
            Self { client, runtime, statements, for_arrays, queued, patience, timed_out };
        connection.wait(connection.client.batch_execute(EVERY_SESSION))?;
        if role == Role::Writer {
            connection.wait(connection.client.batch_execute(WRITING_SESSION))?;
        }
        Ok(connection)
    }

    /// Lends the driver's own client, with no limit on time.
    pub(super) fn with_client<T>(&mut self, work: impl AsyncFnOnce(&mut Client) -> T) -> T {
        self.runtime.block_on(work(&mut self.client))
    }

    fn prepare(&self, query: &str) -> StoreResult<Statement> {
        if let Some(statement) = self.statements.borrow().get(query) {
            return Ok(statement.clone());
        }
        let statement = self.wait(self.client.prepare(query))?;
        self.statements.borrow_mut().insert(query.into(), statement.clone());
        Ok(statement)
    }

    /// One request for all the sets, if there are any.
    fn at_once(&self, query: &str, sets: Sets) -> StoreResult<Option<Request>> {
        let mut arrays: Vec<Vec<Value>> = Vec::new();
        for params in sets {
            let params = params?;
            arrays.resize_with(params.len(), Vec::new);
            arrays.iter_mut().zip(params).for_each(|(array, value)| array.push(value));
        }
        if arrays.is_empty() {
            return Ok(None);
        }
        if !self.for_arrays.borrow().contains_key(query) {
            let for_arrays = at_once::for_arrays(query, self.prepare(query)?.params())?;
            self.for_arrays.borrow_mut().insert(query.into(), self.prepare(&for_arrays)?);
        }
        Ok(Some(Request::new(self.for_arrays.borrow()[query].clone(), arrays)))
    }

    fn send_later(&self, request: Request) -> StoreResult<()> {
        self.queued.borrow_mut().push(request);
        if self.queued.borrow().len() < MAX_QUEUED { Ok(()) } else { self.flush() }
    }

    /// Sends what is queued and then `request`, together. The first failure is the answer.
    fn wait<T>(
        &self,
        request: impl Future<Output = Result<T, tokio_postgres::Error>>,
    ) -> StoreResult<T> {
        if self.timed_out.get() {
            return Err(silent());
        }
        let queued = self.queued.take();
        let answers = async {
            let send = async |Request { statement, params }| {
                self.client.execute_raw(&statement, params).await
            };
            let earlier: Vec<_> = queued.into_iter().map(|request| start(send(request))).collect();
            let last = start(request);
            for answer in earlier {
                answer.await?;
            }
            Ok(last.await?)
        };
        self.runtime.block_on(async { timeout(self.patience.get(), answers).await }).unwrap_or_else(
            |_| {
                self.timed_out.set(true);
                Err(silent())
            },
        )
    }
}

/// The driver puts a request in line when it is first polled.
fn start<F: Future>(request: F) -> impl Future<Output = F::Output> {
    let mut request = Box::pin(request);
    let refused = request.as_mut().now_or_never();
    async {
        match refused {
            Some(refusal) => refusal,
            None => request.await,
        }
    }
}

fn silent() -> StoreError {
    StoreError::new("the database does not answer")
}

impl Driver for Connection {
    fn query(&self, query: &str, params: &[Value], each: EachRow) -> StoreResult<()> {
        let statement = self.prepare(query)?;
        let rows: Vec<Row> = self
            .wait(async { self.client.query_raw(&statement, params).await?.try_collect().await })?;
        rows.iter().try_for_each(|row| each(row))
    }

    fn stream(&self, query: &str, each: EachRow) -> StoreResult<()> {
        let statement = self.prepare(query)?;
        let rows = self.wait(self.client.query_raw(&statement, &[] as &[Value]))?;
        let mut rows = pin!(rows.ready_chunks(ROWS_IN_HAND));
        while let Some(arrived) = self.wait(rows.next().map(Ok))? {
            arrived.into_iter().try_for_each(|row| each(&row?))?;
        }
        Ok(())
    }

    fn execute(&self, query: &str, params: &[Value]) -> StoreResult<usize> {
        let statement = self.prepare(query)?;
        Ok(self.wait(self.client.execute_raw(&statement, params))? as usize)
    }

    fn queue(&self, query: &str, params: Vec<Value>) -> StoreResult<()> {
        let params = params.into_iter().map(Value::into_owned);
        self.send_later(Request::new(self.prepare(query)?, params))
    }

    fn flush(&self) -> StoreResult<()> {
        self.wait(async { Ok(()) })
    }

    fn query_each(&self, query: &str, sets: Sets, each: EachRowOfSet) -> StoreResult<()> {
        let Some(Request { statement, params }) = self.at_once(query, sets)? else { return Ok(()) };
        let rows: Vec<Row> = self
            .wait(async { self.client.query_raw(&statement, params).await?.try_collect().await })?;
        rows.iter().try_for_each(|row| each(row.try_get::<_, i64>("nth")? as usize - 1, row))
    }

    fn queue_each(&self, query: &str, sets: Sets) -> StoreResult<()> {
        self.at_once(query, sets)?.map_or(Ok(()), |request| self.send_later(request))
    }

    fn begin_reading(&self) -> StoreResult<()> {
        self.queue("BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY", Vec::new())
    }

    /// At a stricter level, the snapshot would be taken before the lock is had, and so miss the
    /// commit that gave it up.
    fn begin_writing(&self) -> StoreResult<()> {
        self.queue("BEGIN ISOLATION LEVEL READ COMMITTED", Vec::new())?;
        self.execute("SELECT pg_advisory_xact_lock($1)", &[Value::Integer(WRITERS_LOCK)]).map(drop)
    }

    fn is_open(&self) -> bool {
        // One turn to poll the socket, and one for its task to read that it was closed.
        self.runtime.block_on(yield_now().then(|()| yield_now()));
        !self.timed_out.get() && !self.client.is_closed()
    }

    fn has_table(&self, name: &str) -> StoreResult<bool> {
        let query = "SELECT 1 FROM pg_tables WHERE schemaname = current_schema AND tablename = $1";
        Ok(self.execute(query, &[Value::Text(name.into())])? > 0)
    }

    fn lift_time_limits(&self) -> StoreResult<()> {
        let lift = "SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0";
        self.wait(self.client.batch_execute(lift)).map(|()| self.patience.set(Duration::MAX))
    }

    fn take_for_itself(&self) -> StoreResult<bool> {
        self.queue("SELECT pg_advisory_lock($1)", vec![Value::Integer(WRITERS_LOCK)])?;
        let query = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database()
                     AND application_name = 'reprise' AND pid <> pg_backend_pid()";
        Ok(self.execute(query, &[])? == 0)
    }

    fn last_id(&self, table: &str) -> StoreResult<i64> {
        let query = format!("SELECT last_value - CAST(NOT is_called AS INT) FROM {table}_id_seq");
        Ok(self.wait(self.client.query_one(&query, &[]))?.try_get(0)?)
    }

    fn skip_ids(&self, table: &str, last: i64) -> StoreResult<()> {
        let next = format!("greatest(max(id), {last}) + 1");
        self.queue(
            &format!("SELECT setval('{table}_id_seq', {next}, false) FROM {table}"),
            Vec::new(),
        )
    }
}

#[cfg(test)]
mod tests {
    use scratch_postgres::Postgres;

    use super::*;

    #[test]
    fn a_connection_that_stays_silent_is_given_up() {
        let postgres = Postgres::start("fsync = off").unwrap();
        let address = Address::parse(&postgres.url("postgres")["postgres://".len()..]).unwrap();
        let connection = Connection::open(&address, Role::Reader).unwrap();
        assert!(connection.is_open());

        assert_eq!(connection.patience.replace(Duration::from_millis(50)).as_secs(), 60);
        let error = connection.execute("SELECT pg_sleep(40)", &[]).unwrap_err();
        assert_eq!((error.to_string(), connection.is_open()), (silent().to_string(), false));
    }
}
