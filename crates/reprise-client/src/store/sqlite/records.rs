//! The queries.

use rusqlite::{Connection, Result, params};

use crate::{
    PeerId,
    store::{Batch, Key},
};

/// What is needed at start sorts first, so a start reads nothing of the peers that are idle.
fn row_key(lazy: bool, Key { peer, name }: Key) -> [u8; 47] {
    let mut bytes = [lazy.into(); 47];
    bytes[1..33].copy_from_slice(&peer.to_bytes());
    bytes[33..].copy_from_slice(&name);
    bytes
}

fn row_of(key: Key) -> [u8; 47] {
    row_key(!key.is_needed_at_start(), key)
}

pub(super) fn write(db: &Connection, batch: &Batch) -> Result<()> {
    let mut put = db.prepare_cached(
        "INSERT INTO records VALUES (?1, ?2) ON CONFLICT (key) DO UPDATE SET value = ?2",
    )?;
    let mut delete = db.prepare_cached("DELETE FROM records WHERE key = ?")?;
    for &key in &batch.set_aside {
        db.prepare_cached("INSERT INTO set_aside SELECT key, value FROM records WHERE key = ?")?
            .execute([row_of(key)])?;
        delete.execute([row_of(key)])?;
    }
    for (key, record) in &batch.records {
        match record {
            Some(record) => put.execute(params![row_of(*key), record])?,
            None => delete.execute([row_of(*key)])?,
        };
    }
    Ok(())
}

/// Whether a batch brings a message that the store does not have.
pub(super) fn adds_work(db: &Connection, batch: &Batch) -> Result<bool> {
    let mut stored = db.prepare_cached("SELECT 1 FROM records WHERE key = ?")?;
    for (key, record) in &batch.records {
        if record.is_some() && key.is_needed_at_start() && !stored.exists([row_of(*key)])? {
            return Ok(true);
        }
    }
    Ok(false)
}

pub(super) fn peers_needed_at_start(db: &Connection) -> Result<Vec<PeerId>> {
    db.prepare_cached(
        "SELECT DISTINCT substr(key, 2, 32) FROM records
         WHERE key >= x'00' AND key < x'01' AND length(key) = 47",
    )?
    .query_map([], |row| row.get(0).map(PeerId::from_bytes))?
    .collect()
}

/// A value of the wrong type is read as bytes all the same, and fails its checksum like any other.
pub(super) fn of(db: &Connection, peer: PeerId) -> Result<Vec<(Key, Vec<u8>)>> {
    let mut between = db.prepare_cached(
        "SELECT substr(key, 34), CAST(value AS BLOB) FROM records
         WHERE key BETWEEN ? AND ? AND length(key) = 47 ORDER BY key",
    )?;
    let mut records = Vec::new();
    for lazy in [false, true] {
        let ends = [0, u8::MAX].map(|byte| row_key(lazy, Key { peer, name: [byte; _] }));
        let mut rows = between.query(ends)?;
        while let Some(row) = rows.next()? {
            records.push((Key { peer, name: row.get(0)? }, row.get(1)?));
        }
    }
    Ok(records)
}
