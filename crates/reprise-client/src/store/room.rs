//! Room that new messages may not take. Sending and settling the old ones takes writes too, so a
//! store that was filled to the brim could never drain.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::PathBuf,
};

use rusqlite::Connection;

use super::StoreError;

/// SQLite writes a changed record before it frees the old one. This is several of the largest.
const QUOTA_KEPT_BACK: u64 = 4 << 20;
/// Enough to move a full write-ahead log into the database, and as much again.
const SPARE_BYTES: u64 = 2 << 20;

#[derive(Debug)]
pub(super) struct Room {
    /// The part of the quota that new messages may fill.
    open_pages: Option<i64>,
    /// A file that is deleted when the disk is full.
    spare: PathBuf,
    has_spare: bool,
}

impl Room {
    pub fn new(db: &Connection, spare: PathBuf, quota: Option<u64>) -> Result<Self, StoreError> {
        let has_spare = fs::metadata(&spare).is_ok_and(|spare| spare.len() == SPARE_BYTES);
        let mut room = Self { open_pages: None, spare, has_spare };
        if let Some(quota) = quota {
            let page_bytes = pragma(db, "PRAGMA page_size")?;
            let pages = |bytes| i64::try_from(bytes).unwrap_or(i64::MAX) / page_bytes;
            let most = pages(quota).clamp(1, i32::MAX.into());
            db.pragma_update_and_check(None, "max_page_count", most, |_| Ok(()))?;
            room.open_pages = Some(pages(quota - QUOTA_KEPT_BACK.min(quota / 2)));
        }
        room.keep_spare().ok();
        Ok(room)
    }

    /// False from when the disk is found full until it has room again.
    pub fn has_spare(&self) -> bool {
        self.has_spare
    }

    /// Whether a new message could be refused.
    pub fn is_limited(&self) -> bool {
        self.open_pages.is_some() || !self.has_spare
    }

    /// Whether a transaction that adds messages may commit, given the size that it began with.
    pub fn admit(&mut self, db: &Connection, pages_before: i64) -> Result<(), StoreError> {
        let pages = page_count(db)?;
        let used = pages - pragma(db, "PRAGMA freelist_count")?;
        if self.open_pages.is_some_and(|open| used > open) {
            return Err(StoreError::Full);
        }
        if pages > pages_before { self.keep_spare() } else { Ok(()) }
    }

    /// Whatever takes more of the disk does this first.
    pub fn keep_spare(&mut self) -> Result<(), StoreError> {
        if !self.has_spare {
            self.write_spare().inspect_err(|_| self.free_spare())?;
            self.has_spare = true;
        }
        Ok(())
    }

    pub fn free_spare(&mut self) {
        fs::remove_file(&self.spare).ok();
        self.has_spare = false;
    }

    fn write_spare(&self) -> io::Result<u64> {
        io::copy(&mut io::repeat(0xff).take(SPARE_BYTES), &mut File::create(&self.spare)?)
    }
}

pub(super) fn page_count(db: &Connection) -> rusqlite::Result<i64> {
    pragma(db, "PRAGMA page_count")
}

fn pragma(db: &Connection, sql: &str) -> rusqlite::Result<i64> {
    db.prepare_cached(sql)?.query_row([], |row| row.get(0))
}
