//! Backing up, restoring and moving are one copy between two databases, since a backup is itself a
//! SQLite database. Each call blocks, and must not be made from an async task.

mod checksum;
mod copy;
mod tables;

use std::{fs::File, io, path::Path};

use tempfile::{Builder, NamedTempFile};

use super::{Sql, StoreError, StoreResult, database::Database, release, sqlite};
pub(super) use checksum::is_backup;
use copy::copy;

/// How far a copy has come.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Progress {
    /// What it is doing.
    pub stage: Stage,
    /// The rows that this stage has dealt with.
    pub rows: u64,
    /// The rows that there are.
    pub of: u64,
}

/// A copy goes over all rows twice.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// Writing them.
    Copying,
    /// Reading them back, to compare each table's count and digest.
    Checking,
}

/// Writes one moment of a database, with its keys, to a new file, while servers go on using it.
/// Returns the number of rows.
pub fn back_up(database: &str, file: &Path, mut report: impl FnMut(Progress)) -> StoreResult<u64> {
    let failed = |error| StoreError::new(format!("cannot write {}: {error}", file.display()));
    if file.exists() {
        return Err(failed(io::Error::other("it already exists, and a backup replaces nothing")));
    }
    let source = open_unchanged(&Database::parse(database)?)?;
    let folder = Path::new(".").join(file).with_file_name("");
    let partial = Builder::new().suffix(".partial").tempfile_in(&folder).map_err(failed)?;
    let target = Database::Sqlite(partial.path().into()).migrate()?;
    // Without a write-ahead log it is one file, which takes no room twice.
    target.value::<String>("PRAGMA journal_mode = DELETE", &[])?;
    let rows = copy(&source, &target, &mut report)?;
    drop(target);
    checksum::append(partial.as_file()).map_err(failed)?;
    partial.persist_noclobber(file).map_err(|refused| failed(refused.error))?;
    #[cfg(unix)]
    File::open(folder).and_then(|folder| folder.sync_all()).map_err(failed)?;
    Ok(rows)
}

/// Fills a new or empty database from a backup of this release or an older one. Returns the number
/// of rows.
pub fn restore(file: &Path, database: &str, mut report: impl FnMut(Progress)) -> StoreResult<u64> {
    let failed =
        |cause: String| StoreError::new(format!("cannot restore {}: {cause}", file.display()));
    // Migrations work on a copy, so that a backup never changes.
    let working = NamedTempFile::new().map_err(|error| failed(error.to_string()))?;
    let copied = File::open(file).and_then(|mut it| io::copy(&mut it, &mut working.as_file()));
    copied
        .and_then(|_| checksum::remove(working.as_file()))
        .map_err(|error| failed(error.to_string()))?;
    let backup = Database::Sqlite(working.path().into());
    sqlite::migrate(working.path()).map_err(|error| failed(error.to_string()))?;
    copy(&backup.open_existing()?, &open_empty(database)?, &mut report)
}

/// Fills a new or empty database from one that no server is using, which stays as it is. Returns
/// the number of rows.
pub fn move_database(from: &str, to: &str, mut report: impl FnMut(Progress)) -> StoreResult<u64> {
    let from = Database::parse(from)?;
    let source = open_unchanged(&from)?;
    if !source.0.take_for_itself()? {
        let why = "what it acknowledged from now on would be left behind";
        return Err(StoreError::new(format!("stop every server that uses {from} first: {why}")));
    }
    copy(&source, &open_empty(to)?, &mut report)
}

/// A backup is often made just before an upgrade, so reading must not migrate.
fn open_unchanged(database: &Database) -> StoreResult<Sql> {
    let sql = database.open_existing()?;
    release::refuse_other(&sql, &sqlite::migrations()).map_err(|it| database.cannot_open(it))?;
    Ok(sql)
}

fn open_empty(database: &str) -> StoreResult<Sql> {
    let database = Database::parse(database)?;
    let is_used = |sql: Sql| sql.value("SELECT count(*) > 0 FROM server_keys", &[]);
    if database.open_existing().map_or(Ok(false), is_used)? {
        return Err(StoreError::new(format!("a server has used {database}; give a new database")));
    }
    database.migrate()
}
