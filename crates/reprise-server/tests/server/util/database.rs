//! A test's own way into its server's database, whichever that is.

use std::{
    env, process,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    thread,
};

use parking_lot::Mutex;
use rusqlite::types::{FromSql, Value};
use tempfile::TempDir;
use tokio::runtime::{Builder, Runtime};
use tokio_postgres::{Client, NoTls, types::Type};

static MADE: AtomicU32 = AtomicU32::new(0);

/// A new database that is deleted with this: a SQLite file, or one on the PostgreSQL server whose
/// URL is in `REPRISE_TEST_DATABASE`.
pub struct Scratch {
    pub url: String,
    pub database: Database,
    /// The server, and the name on it.
    postgres: Option<(String, String)>,
    _folder: Option<TempDir>,
}

impl Scratch {
    pub fn new() -> Arc<Self> {
        Self::on(env::var("REPRISE_TEST_DATABASE").ok())
    }

    pub fn on(postgres: Option<String>) -> Arc<Self> {
        let folder = TempDir::new().unwrap();
        let name = format!("test_{}_{}", process::id(), MADE.fetch_add(1, Ordering::Relaxed));
        let postgres = postgres.map(|server| (server, name));
        let url = match &postgres {
            None => folder.path().join("test.db").display().to_string(),
            Some((server, name)) => {
                assert!(server.contains("://"), "run `cargo xtask test-postgres FILTER` instead");
                Database::at(server).execute(&format!("CREATE DATABASE {name}"));
                format!("{}/{name}", server.rsplit_once('/').unwrap().0)
            }
        };
        Arc::new(Self { database: Database::at(&url), url, postgres, _folder: Some(folder) })
    }

    /// One that its caller made, and will delete.
    pub fn at(url: String) -> Arc<Self> {
        Arc::new(Self { database: Database::at(&url), url, postgres: None, _folder: None })
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if let Some((server, name)) = self.postgres.as_ref().filter(|_| !thread::panicking()) {
            Database::at(server).execute(&format!("DROP DATABASE {name} WITH (FORCE)"));
        }
    }
}

/// It connects when it is first used.
pub struct Database {
    url: String,
    connection: Mutex<Option<Connection>>,
}

enum Connection {
    Sqlite(rusqlite::Connection),
    Postgres(Client, Runtime),
}

impl Database {
    pub fn at(url: &str) -> Self {
        Self { url: url.into(), connection: Mutex::default() }
    }

    pub fn is_postgres(&self) -> bool {
        self.url.starts_with("postgres://")
    }

    pub fn execute(&self, statements: &str) {
        self.with_connection(|connection| match connection {
            Connection::Sqlite(sqlite) => sqlite.execute_batch(statements).unwrap(),
            Connection::Postgres(client, runtime) => {
                runtime.block_on(client.batch_execute(statements)).unwrap();
            }
        });
    }

    pub fn rows(&self, query: &str) -> Vec<Vec<Value>> {
        self.with_connection(|connection| match connection {
            Connection::Sqlite(sqlite) => {
                let mut statement = sqlite.prepare(query).unwrap();
                let width = statement.column_count();
                let rows =
                    statement.query_map([], |row| (0..width).map(|at| row.get(at)).collect());
                rows.unwrap().map(Result::unwrap).collect()
            }
            Connection::Postgres(client, runtime) => runtime
                .block_on(client.query_typed(query, &[]))
                .unwrap()
                .iter()
                .map(cells)
                .collect(),
        })
    }

    pub fn values<T: FromSql>(&self, query: &str) -> Vec<T> {
        self.rows(query).iter().map(|row| T::column_result((&row[0]).into()).unwrap()).collect()
    }

    pub fn value<T: FromSql>(&self, query: &str) -> T {
        let [value] = self.values(query).try_into().ok().expect("one row");
        value
    }

    pub fn count(&self, table: &str) -> i64 {
        self.value(&format!("SELECT count(*) FROM {table}"))
    }

    /// As a literal.
    pub fn blob(&self, bytes: &[u8]) -> String {
        format!("{}{}'", self.pick("x'", "'\\x"), hex::encode(bytes))
    }

    pub fn pick<'a>(&self, sqlite: &'a str, postgres: &'a str) -> &'a str {
        if self.is_postgres() { postgres } else { sqlite }
    }

    pub fn tables(&self) -> Vec<String> {
        self.values(self.pick(
            "SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY 1",
            "SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1",
        ))
    }

    /// Every row of every table.
    pub fn dump(&self) -> Vec<String> {
        let of = |table: String| {
            let rows = self.rows(&format!("SELECT * FROM {table}"));
            rows.into_iter().map(move |row| format!("{table} {row:?}"))
        };
        let mut dump: Vec<_> = self.tables().into_iter().flat_map(of).collect();
        dump.sort();
        dump
    }

    /// Keeps every server from writing until what it returns is dropped.
    pub fn lock(&self) -> Self {
        let holder = Self::at(&self.url);
        holder.execute(
            self.pick("BEGIN IMMEDIATE", "SELECT pg_advisory_lock(x'52657072697365'::int8)"),
        );
        holder
    }

    fn with_connection<T: Send>(&self, work: impl FnOnce(&Connection) -> T + Send) -> T {
        let connect = || match self.is_postgres() {
            false => Connection::Sqlite(rusqlite::Connection::open(&self.url).unwrap()),
            true => {
                let runtime = Builder::new_current_thread().enable_all().build().unwrap();
                let connected = runtime.block_on(tokio_postgres::connect(&self.url, NoTls));
                let (client, socket) = connected.unwrap();
                runtime.spawn(socket);
                Connection::Postgres(client, runtime)
            }
        };
        // The test's own thread already has a runtime.
        let work = || work(self.connection.lock().get_or_insert_with(connect));
        thread::scope(|scope| scope.spawn(work).join().unwrap())
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if let Some(Connection::Postgres(_, runtime)) = self.connection.get_mut().take() {
            runtime.shutdown_background();
        }
    }
}

fn cells(row: &tokio_postgres::Row) -> Vec<Value> {
    let cell = |(at, column): (usize, &tokio_postgres::Column)| match *column.type_() {
        Type::BOOL => row.get::<_, Option<bool>>(at).into(),
        Type::INT4 => row.get::<_, Option<i32>>(at).into(),
        Type::INT8 => row.get::<_, Option<i64>>(at).into(),
        Type::BYTEA => row.get::<_, Option<Vec<u8>>>(at).into(),
        _ => row.get::<_, Option<String>>(at).into(),
    };
    row.columns().iter().enumerate().map(cell).collect()
}
