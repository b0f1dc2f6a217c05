//! The queries. Nothing reaches the database but through the cipher.

use reprise_seal::RecordCipher;
use rusqlite::{Connection, OptionalExtension, Result, params};

use crate::{
    PeerId, StoreError,
    store::{Batch, Key},
};

const OWNER: &[u8] = b"owner";

type Alias = [u8; RecordCipher::ALIAS_BYTES];
type Row = [u8; 1 + size_of::<Alias>() + 14];

pub(super) struct Records<'a> {
    db: &'a Connection,
    cipher: &'a mut RecordCipher,
    /// A batch has one peer's records together.
    last_alias: Option<(PeerId, Alias)>,
}

impl<'a> Records<'a> {
    pub fn new(db: &'a Connection, cipher: &'a mut RecordCipher) -> Self {
        Self { db, cipher, last_alias: None }
    }

    pub fn write(&mut self, batch: &Batch) -> Result<()> {
        let mut put = self.db.prepare_cached(
            "INSERT INTO records VALUES (?1, ?2) ON CONFLICT (key) DO UPDATE SET value = ?2",
        )?;
        let mut delete = self.db.prepare_cached("DELETE FROM records WHERE key = ?")?;
        for &key in &batch.set_aside {
            let copy = "INSERT INTO set_aside SELECT key, value FROM records WHERE key = ?";
            self.db.prepare_cached(copy)?.execute([self.row_of(key)])?;
            delete.execute([self.row_of(key)])?;
        }
        for (key, record) in &batch.records {
            let row = self.row_of(*key);
            match record {
                Some(record) => put.execute(params![row, self.cipher.encrypt(&row, record)])?,
                None => delete.execute([row])?,
            };
        }
        Ok(())
    }

    /// Whether a batch brings a message that the store does not have.
    pub fn adds_work(&mut self, batch: &Batch) -> Result<bool> {
        let mut stored = self.db.prepare_cached("SELECT 1 FROM records WHERE key = ?")?;
        for (key, record) in &batch.records {
            if record.is_some()
                && reprise_node::is_message(*key)
                && !stored.exists([self.row_of(*key)])?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn peers_needed_at_start(&mut self) -> Result<Vec<PeerId>> {
        let mut aliases = self.db.prepare_cached(
            "SELECT DISTINCT substr(key, 2, 48) FROM records
             WHERE key >= x'00' AND key < x'01' AND length(key) = 63",
        )?;
        let aliases = aliases.query_map([], |row| row.get::<_, Alias>(0))?;
        let mut peer = |alias: Alias| self.cipher.peer(&alias).map(PeerId::from_bytes);
        aliases.filter_map(|alias| alias.map(&mut peer).transpose()).collect()
    }

    /// One that does not open is read as empty, which no record is, so the engine sets it aside.
    pub fn of(&mut self, peer: PeerId) -> Result<Vec<(Key, Vec<u8>)>> {
        let mut between = self.db.prepare_cached(
            "SELECT key, substr(key, 50), CAST(value AS BLOB) FROM records
             WHERE key BETWEEN ? AND ? AND length(key) = 63 ORDER BY key",
        )?;
        let mut records = Vec::new();
        for lazy in [false, true] {
            let ends = [0, u8::MAX].map(|byte| self.row(lazy, Key { peer, name: [byte; _] }));
            let mut rows = between.query(ends)?;
            while let Some(row) = rows.next()? {
                let (place, stored): (Row, Vec<u8>) = (row.get(0)?, row.get(2)?);
                let record = self.cipher.decrypt(&place, &stored).unwrap_or_default();
                records.push((Key { peer, name: row.get(1)? }, record));
            }
        }
        Ok(records)
    }

    pub fn owner(&mut self) -> Result<Option<Vec<u8>>, StoreError> {
        let sql = "SELECT CAST(value AS BLOB) FROM owner";
        let stored: Option<Vec<u8>> = self.db.query_row(sql, [], |row| row.get(0)).optional()?;
        let damaged = || StoreError::Damaged("its identity cannot be read".into());
        stored.map(|stored| self.cipher.decrypt(OWNER, &stored).ok_or_else(damaged)).transpose()
    }

    pub fn set_owner(&mut self, owner: &[u8]) -> Result<()> {
        let stored = self.cipher.encrypt(OWNER, owner);
        self.db.execute("INSERT OR REPLACE INTO owner VALUES (1, ?)", [stored]).map(drop)
    }

    fn row_of(&mut self, key: Key) -> Row {
        self.row(!key.is_needed_at_start(), key)
    }

    /// What is needed at start sorts first, so a start reads nothing of the peers that are idle.
    fn row(&mut self, lazy: bool, Key { peer, name }: Key) -> Row {
        self.last_alias.take_if(|(last, _)| *last != peer);
        let (_, alias) =
            self.last_alias.get_or_insert_with(|| (peer, self.cipher.alias(&peer.to_bytes())));
        let mut bytes = [lazy.into(); _];
        bytes[1..49].copy_from_slice(alias);
        bytes[49..].copy_from_slice(&name);
        bytes
    }
}
