//! Taking the folder, and bringing its database up to date.

use std::{
    fs::{File, TryLockError},
    io::{self, ErrorKind},
    path::Path,
};

use refinery::Runner;
use rusqlite::{Connection, OpenFlags, config::DbConfig};

use crate::{StoreError, store::blobs::open_or_create};

mod schema {
    refinery::embed_migrations!("migrations");
}

/// The system releases it when the process dies, however that happens.
#[derive(Debug)]
pub(super) struct Lock(File);

impl Lock {
    pub fn take(folder: &Path) -> Result<Self, StoreError> {
        let file = open_or_create(&folder.join("lock"))?;
        match file.try_lock() {
            Ok(()) => Ok(Self(file)),
            Err(TryLockError::WouldBlock) => Err(StoreError::InUse(folder.into())),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }
}

impl Drop for Lock {
    /// Closing is not enough while a child that is being started has a copy of the file.
    fn drop(&mut self) {
        self.0.unlock().ok();
    }
}

pub(super) fn database(path: &Path) -> Result<Connection, StoreError> {
    sync_log(path)?;
    let mut db = Connection::open_with_flags(path, OpenFlags::default())?;
    // With one owner, the log needs no shared memory and a transaction takes no file locks.
    db.pragma_update(None, "locking_mode", "exclusive")?;
    let migrations = schema::migrations::runner().set_grouped(true);
    refuse_if_newer(&db, &migrations)?;
    let mode: String = db.pragma_update_and_check(None, "journal_mode", "wal", |row| row.get(0))?;
    if mode != "wal" {
        return Err(StoreError::Failed("it must be on a local disk".into()));
    }
    // With a write-ahead log, only FULL syncs each commit; `fullfsync` makes macOS mean it. The log
    // is kept to 1 MiB, so that the spare file is enough to empty it on a full disk.
    db.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA temp_store = MEMORY;
         PRAGMA wal_autocheckpoint = 256; PRAGMA journal_size_limit = 4194304;",
    )?;
    migrations.run(&mut db).map_err(|error| StoreError::Failed(error.to_string()))?;
    Ok(db)
}

/// An owner that was killed between writing a commit and syncing it has left it in the system's
/// cache. SQLite would read it from there, and what we sent for it could outlast it in a power cut.
fn sync_log(database: &Path) -> io::Result<()> {
    match File::options().write(true).open(database.with_extension("db-wal")) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        log => log?.sync_all(),
    }
}

/// It comes before anything that writes, as setting the journal's mode may, and as closing does.
fn refuse_if_newer(db: &Connection, migrations: &Runner) -> Result<(), StoreError> {
    let versions = migrations.get_migrations().iter().map(|it| i64::from(it.version()));
    let (found, known) = (schema_version(db)?, versions.max().unwrap_or(0));
    if found > known {
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        return Err(StoreError::NewerSchema { found, known });
    }
    Ok(())
}

fn schema_version(db: &Connection) -> rusqlite::Result<i64> {
    if !db.table_exists(None, "refinery_schema_history")? {
        return Ok(0);
    }
    let sql = "SELECT coalesce(max(version), 0) FROM refinery_schema_history";
    db.query_row(sql, [], |row| row.get(0))
}
