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
