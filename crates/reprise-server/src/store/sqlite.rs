//! SQLite, behind [`Driver`].

#[cfg(unix)]
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::{fs::OpenOptions, path::Path};

use refinery::Runner;
use rusqlite::{
    CachedStatement, Connection, ErrorCode, OpenFlags, ToSql,
    config::DbConfig,
    types::{ToSqlOutput, ValueRef},
};

use super::{
    Sql, StoreError, StoreResult,
    driver::{Cells, Driver, EachRow, EachRowOfSet, Role, Sets},
    release,
    value::Value,
};

mod schema {
    refinery::embed_migrations!("migrations/sqlite");
}

#[cfg(unix)]
const OWNER_ONLY: u32 = 0o600;
/// More than there are queries.
const PREPARED_STATEMENTS: usize = 384;
/// For each connection: the inner pages of all that a rank among millions reads.
const CACHE_KIB: i32 = 8 << 10;

pub(super) fn migrations() -> Runner {
    schema::migrations::runner().set_grouped(true)
}

pub(super) fn empty_schema() -> StoreResult<Connection> {
    let mut connection = Connection::open_in_memory()?;
    migrations().run(&mut connection).map_err(StoreError::new)?;
    Ok(connection)
}

pub(super) fn migrate(path: &Path) -> StoreResult<()> {
    create_private(path);
    let migrations = migrations();
    let mut connection = open(path, OpenFlags::SQLITE_OPEN_CREATE)?;
    release::refuse_newer(&Sql(Box::new(connect(path, Role::Reader)?)), &migrations)?;
    set_up_writer(&connection)?;
    migrations.run(&mut connection).map(drop).map_err(StoreError::new)
}

pub(super) fn connect(path: &Path, role: Role) -> StoreResult<Connection> {
    let connection = open(path, OpenFlags::empty())?;
    match role {
        Role::Reader => connection.pragma_update(None, "query_only", true)?,
        Role::Writer => set_up_writer(&connection)?,
    }
    Ok(connection)
}

/// The file holds the server's secret keys, and SQLite gives its log the same permissions. If this
/// fails, the file is about to be refused with a better message.
fn create_private(path: &Path) {
    if path.metadata().map_or(true, |it| it.is_file() && it.len() == 0) {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        options.mode(OWNER_ONLY);
        let _ = options.write(true).create_new(true).open(path);
        #[cfg(unix)]
        let _ = std::fs::set_permissions(path, PermissionsExt::from_mode(OWNER_ONLY));
    }
}

fn open(path: &Path, flags: OpenFlags) -> StoreResult<Connection> {
    let flags = flags | OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(path, flags)?;
    connection.pragma_update(None, "cache_size", -CACHE_KIB)?;
    // Otherwise a query with a parameter for its LIMIT is planned again at every call.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    connection.set_prepared_statement_cache_capacity(PREPARED_STATEMENTS);
    Ok(connection)
}

fn set_up_writer(connection: &Connection) -> StoreResult<()> {
    let mode: String =
        connection.pragma_update_and_check(None, "journal_mode", "wal", |row| row.get(0))?;
    if mode != "wal" {
        return Err(StoreError::new("it must be a file on a local disk"));
    }
    // With a write-ahead log, only FULL syncs each commit; `fullfsync` makes macOS mean it. The log
    // grows for as long as a backup reads, and shrinks only if it has a limit.
    Ok(connection.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON;
         PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 67108864;",
    )?)
}

impl Driver for Connection {
    fn query(&self, query: &str, params: &[Value], each: EachRow) -> StoreResult<()> {
        Prepared::new(self, query)?.with(params)?.raw_query().and_then(|row| each(row)).collect()
    }

    fn stream(&self, query: &str, each: EachRow) -> StoreResult<()> {
        self.query(query, &[], each)
    }

    fn execute(&self, query: &str, params: &[Value]) -> StoreResult<usize> {
        Ok(Prepared::new(self, query)?.with(params)?.raw_execute()?)
    }

    fn queue(&self, query: &str, params: Vec<Value>) -> StoreResult<()> {
        Driver::execute(self, query, &params).map(drop)
    }

    fn flush(&self) -> StoreResult<()> {
        Ok(())
    }

    fn query_each(&self, query: &str, sets: Sets, each: EachRowOfSet) -> StoreResult<()> {
        let mut statement = Prepared::new(self, query)?;
        sets.enumerate().try_for_each(|(set, params)| {
            statement.with(&params?)?.raw_query().and_then(|row| each(set, row)).collect()
        })
    }

    fn queue_each(&self, query: &str, sets: Sets) -> StoreResult<()> {
        let mut statement = Prepared::new(self, query)?;
        for params in sets {
            statement.with(&params?)?.raw_execute()?;
        }
        Ok(())
    }

    fn begin_reading(&self) -> StoreResult<()> {
        self.queue("BEGIN", Vec::new())
    }

    fn begin_writing(&self) -> StoreResult<()> {
        self.queue("BEGIN IMMEDIATE", Vec::new())
    }

    fn is_open(&self) -> bool {
        true
    }

    fn has_table(&self, name: &str) -> StoreResult<bool> {
        Ok(self.table_exists(None, name)?)
    }

    /// Every connection to a write-ahead log has a shared lock.
    fn take_for_itself(&self) -> StoreResult<bool> {
        let take =
            "PRAGMA query_only = OFF; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT";
        match self.execute_batch(take) {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => Ok(false),
            taken => Ok(taken.map(|()| true)?),
        }
    }

    fn last_id(&self, table: &str) -> StoreResult<i64> {
        let query = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = ?";
        Ok(self.query_one(query, [table], |row| row.get(0))?)
    }

    /// A row for a table without AUTOINCREMENT is ignored.
    fn skip_ids(&self, table: &str, last: i64) -> StoreResult<()> {
        let last = last.max(self.last_id(table)?);
        Connection::execute(self, "DELETE FROM sqlite_sequence WHERE name = ?", [table])?;
        Connection::execute(self, "INSERT INTO sqlite_sequence VALUES (?, ?)", (table, last))?;
        Ok(())
    }
}

struct Prepared<'a> {
    statement: CachedStatement<'a>,
    /// SQLite numbers `$2` and `$1` in their order of appearance. These are our numbers in its order.
    numbers: Vec<usize>,
}

impl<'a> Prepared<'a> {
    fn new(connection: &'a Connection, query: &str) -> StoreResult<Self> {
        let statement = connection.prepare_cached(query)?;
        let count = statement.parameter_count();
        let number = |place| statement.parameter_name(place)?[1..].parse().ok();
        let numbers = (1..=count).map(|place| number(place).filter(|it| (1..=count).contains(it)));
        let numbers = numbers.collect::<Option<_>>();
        let numbers =
            numbers.ok_or_else(|| StoreError::new(format!("bad placeholders: {query}")))?;
        Ok(Self { statement, numbers })
    }

    fn with(&mut self, params: &[Value]) -> StoreResult<&mut CachedStatement<'a>> {
        if params.len() != self.numbers.len() {
            return Err(
                rusqlite::Error::InvalidParameterCount(params.len(), self.numbers.len()).into()
            );
        }
        for (place, number) in (1_usize..).zip(&self.numbers) {
            self.statement.raw_bind_parameter(place, &params[number - 1])?;
        }
        Ok(&mut self.statement)
    }
}

impl ToSql for Value<'_> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(ToSqlOutput::Borrowed(match self {
            Self::Null => ValueRef::Null,
            Self::Integer(number) => ValueRef::Integer(*number),
            Self::Text(text) => ValueRef::Text(text.as_bytes()),
            Self::Blob(bytes) => ValueRef::Blob(bytes),
        }))
    }
}

impl Cells for rusqlite::Row<'_> {
    fn cell(&self, column: usize) -> StoreResult<Value<'_>> {
        Ok(match self.get_ref(column)? {
            ValueRef::Null => Value::Null,
            ValueRef::Integer(number) => Value::Integer(number),
            ValueRef::Blob(bytes) => Value::Blob(bytes.into()),
            text => Value::Text(text.as_str().map_err(StoreError::new)?.into()),
        })
    }
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        Self::new(error)
    }
}
