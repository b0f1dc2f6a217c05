//! The pipe's records, in a SQLite file of their own, so that telemetry neither waits for the app's
//! data nor takes its room.

use std::{
    fs,
    path::{self, Path},
    time::Duration,
};

use reprise_telemetry::{Changes, NewerFormat};
use rusqlite::{Connection, ErrorCode, config::DbConfig};

use super::Error;
use crate::store::create_folder;

const FILE: &str = "telemetry.db";
/// Of the table, as the file's `user_version`. Each record has a version of its own.
const FORMAT: u8 = 1;

pub(super) type Records = Vec<(u64, Vec<u8>)>;

pub(super) struct Disk {
    db: Connection,
}

impl Disk {
    pub fn open(folder: &Path) -> Result<(Self, Records), Error> {
        // SQLite would take a relative path that starts with `file:` for a URI.
        let folder = path::absolute(folder)?;
        create_folder(&folder)?;
        let path = folder.join(FILE);
        match Self::load(Connection::open(&path)?) {
            Err(error) if is_damage(&error) => {
                fs::remove_file(&path)?;
                let (disk, _) = Self::load(Connection::open(&path)?)??;
                // A damaged record tells the pipe that it is not new, and has earned no burst.
                Ok((disk, vec![(0, Vec::new())]))
            }
            loaded => Ok(loaded??),
        }
    }

    pub fn in_memory() -> Result<(Self, Records), Error> {
        Ok(Self::load(Connection::open_in_memory()?)??)
    }

    fn load(db: Connection) -> rusqlite::Result<Result<(Self, Records), NewerFormat>> {
        db.busy_timeout(Duration::ZERO)?;
        db.pragma_update(None, "locking_mode", "exclusive")?;
        let format: i64 = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
        if format > i64::from(FORMAT) {
            db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
            return Ok(Err(NewerFormat(format.try_into().unwrap_or(u8::MAX))));
        }
        // What is erased must stay neither in a free page nor in a log.
        db.execute_batch(
            "PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
             PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;
             BEGIN EXCLUSIVE;
             CREATE TABLE IF NOT EXISTS records (key INTEGER PRIMARY KEY, bytes BLOB NOT NULL) STRICT;",
        )?;
        if format != i64::from(FORMAT) {
            db.pragma_update(None, "user_version", FORMAT)?;
        }
        db.execute_batch("COMMIT")?;
        let records = db
            .prepare("SELECT key, bytes FROM records")?
            .query_map([], |row| {
                let bytes = row.get(1).unwrap_or_default();
                Ok((row.get::<_, i64>(0)?.cast_unsigned(), bytes))
            })?
            .collect::<Result<_, _>>()?;
        Ok(Ok((Self { db }, records)))
    }

    pub fn write(&mut self, Changes { put, keep }: Changes) -> rusqlite::Result<()> {
        let write = self.db.transaction()?;
        let stored: Vec<i64> = write
            .prepare_cached("SELECT key FROM records")?
            .query_map([], |row| row.get(0))?
            .collect::<Result<_, _>>()?;
        for key in stored.iter().filter(|key| keep.binary_search(&key.cast_unsigned()).is_err()) {
            write.execute("DELETE FROM records WHERE key = ?1", [key])?;
        }
        for (key, bytes) in put {
            write.execute("REPLACE INTO records VALUES (?1, ?2)", (key.cast_signed(), bytes))?;
        }
        write.commit()
    }
}

fn is_damage(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt))
}
