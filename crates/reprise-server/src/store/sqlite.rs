//! How SQLite's connections are opened and set up.

use std::{
    fs::OpenOptions,
    path::{Path, PathBuf},
};

use rusqlite::{Connection, OpenFlags, config::DbConfig};

use super::{Sql, StoreError, StoreResult};

mod schema {
    refinery::embed_migrations!("migrations/sqlite");
}

/// More than there are queries.
const PREPARED_STATEMENTS: usize = 256;
/// For each connection: the inner pages of all that a rank among millions reads.
const CACHE_KIB: i32 = 8 << 10;

pub(super) fn path(database: &str) -> StoreResult<PathBuf> {
    let path = ["sqlite://", "sqlite:"].iter().find_map(|scheme| database.strip_prefix(scheme));
    let path = path.unwrap_or(database);
    match path.split_once("://") {
        // The rest of a URL may hold a password.
        Some((scheme, _)) => Err(StoreError(format!(
            "{scheme} databases are not supported; give the path of a SQLite file"
        ))),
        None => Ok(path.into()),
    }
}

pub(super) fn open_writer(path: &Path) -> StoreResult<Connection> {
    create_private(path);
    let mut connection = open(path, OpenFlags::SQLITE_OPEN_CREATE)?;
    let mode: String =
        connection.pragma_update_and_check(None, "journal_mode", "wal", |row| row.get(0))?;
    if mode != "wal" {
        return Err(StoreError::new("it must be a file on a local disk"));
    }
    // With a write-ahead log, only FULL syncs each commit; `fullfsync` makes macOS mean it.
    connection.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON;
         PRAGMA temp_store = MEMORY;",
    )?;
    schema::migrations::runner().set_grouped(true).run(&mut connection).map_err(StoreError::new)?;
    Ok(connection)
}

/// The file holds the server's secret keys, and SQLite gives its log the same permissions. If this
/// fails, the file either exists or is about to be refused with a better message.
fn create_private(path: &Path) {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let _ = options.write(true).create_new(true).open(path);
}

pub(super) fn open_reader(path: &Path) -> StoreResult<Connection> {
    let connection = open(path, OpenFlags::empty())?;
    connection.pragma_update(None, "query_only", true)?;
    Ok(connection)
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

pub(super) fn in_snapshot<T>(
    sql: &Sql,
    queries: impl FnOnce(&Sql) -> StoreResult<T>,
) -> StoreResult<T> {
    sql.execute("BEGIN", &[])?;
    let result = queries(sql);
    let ended = sql.execute("COMMIT", &[]);
    result.and_then(|found| ended.map(|_| found))
}
