use std::time::Instant;

use anyhow::Result;
use rusqlite::Connection;

use super::{BATCH, PAYLOAD};
use crate::process;

/// The least that a durable queue does at one end, with the client's settings: a synced commit that
/// inserts a batch, and another that deletes it.
pub fn rows_per_second(rows: usize) -> Result<f64> {
    let folder = process::folder_on_disk()?;
    let mut db = Connection::open(folder.path().join("bare.db"))?;
    db.execute_batch(
        "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
         PRAGMA fullfsync = ON; PRAGMA wal_autocheckpoint = 256;
         CREATE TABLE queue (id INTEGER PRIMARY KEY, payload BLOB NOT NULL)",
    )?;

    let start = Instant::now();
    for first in (0..rows as i64).step_by(BATCH) {
        let ids = first..first + BATCH as i64;
        let inserts = db.transaction()?;
        for id in ids.clone() {
            inserts.prepare_cached("INSERT INTO queue VALUES (?, ?)")?.execute((id, PAYLOAD))?;
        }
        inserts.commit()?;
        let deletes = db.transaction()?;
        for id in ids {
            deletes.prepare_cached("DELETE FROM queue WHERE id = ?")?.execute([id])?;
        }
        deletes.commit()?;
    }
    Ok(rows as f64 / start.elapsed().as_secs_f64())
}
