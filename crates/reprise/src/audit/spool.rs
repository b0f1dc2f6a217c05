//! A board's entries in a temporary file, so that memory does not grow with the board.

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};
use serde::{Deserialize, Serialize};

use super::answers::Entry;
use crate::verify::Failure;

/// Enough that jobs seldom wait for the slowest of a batch.
const BATCH: u64 = 1_024;

/// An entry as a page had it.
#[derive(Serialize, Deserialize)]
pub struct Listed {
    pub entry: Entry,
    pub revision: String,
    pub faults: Vec<Failure>,
}

pub struct Spool {
    file: Connection,
    len: u64,
}

impl Spool {
    pub fn new() -> Result<Self> {
        // With no name, SQLite makes a file that goes when it is closed, and caches 2 MB of it.
        let file = Connection::open("")?;
        file.execute_batch(
            "PRAGMA journal_mode = OFF;
             BEGIN;
             CREATE TABLE entries (id INTEGER PRIMARY KEY, player, revision, rank, listed);
             CREATE INDEX entries_by_player ON entries (player, revision);",
        )?;
        Ok(Self { file, len: 0 })
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn push(&mut self, listed: &Listed) -> Result<()> {
        let Listed { entry, revision, .. } = listed;
        let (id, json) = (self.len.cast_signed(), serde_json::to_string(listed)?);
        let row = (id, &entry.player.id, revision, entry.rank.cast_signed(), json);
        self.file.prepare_cached("INSERT INTO entries VALUES (?, ?, ?, ?, ?)")?.execute(row)?;
        self.len += 1;
        Ok(())
    }

    /// That of a player's entry at this revision. At another, they may have been anywhere.
    pub fn rank_of(&self, player: &str, revision: &str) -> Result<Option<u64>> {
        let query = "SELECT rank FROM entries WHERE player = ? AND revision = ?";
        let rank = self.file.prepare_cached(query)?.query_row([player, revision], |row| row.get(0));
        Ok(rank.optional()?.map(i64::cast_unsigned))
    }

    /// Every entry, in the order in which they were listed.
    pub fn batches(&self) -> impl Iterator<Item = Result<Vec<Listed>>> {
        (0..self.len.div_ceil(BATCH)).map(|batch| {
            let query = "SELECT listed FROM entries WHERE id >= ? ORDER BY id LIMIT ?";
            let mut query = self.file.prepare_cached(query)?;
            let range = [batch * BATCH, BATCH].map(u64::cast_signed);
            let rows = query.query_map(range, |row| row.get::<_, String>(0))?;
            rows.map(|json| Ok(serde_json::from_str(&json?)?)).collect()
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn entries_come_back_in_order_and_1024_at_a_time() {
        let mut spool = Spool::new().unwrap();
        for rank in 1..=1_025 {
            let entry = json!({
                "rank": rank, "player": { "id": "p", "name": "Ann" }, "value": 0, "values": [0],
                "run": "r", "arrived_at": "2001-09-09T00:00:00Z", "level": "online",
            });
            let entry = serde_json::from_value(entry).unwrap();
            spool.push(&Listed { entry, revision: "1".into(), faults: Vec::new() }).unwrap();
        }
        let ranks = |batch: Vec<Listed>| batch.iter().map(|it| it.entry.rank).collect();
        let batches: Vec<Vec<_>> = spool.batches().map(Result::unwrap).map(ranks).collect();
        assert_eq!(batches, [Vec::from_iter(1..=1_024), vec![1_025]]);
    }
}
