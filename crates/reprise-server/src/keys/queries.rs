use super::KeyId;
use crate::{
    config::Millis,
    store::{Sql, StoreError, StoreResult},
};

/// Of servers that start together, one wins.
pub(super) fn insert_first(
    sql: &Sql,
    purpose: &str,
    public_key: [u8; 32],
    secret: [u8; 32],
    now: Millis,
) -> StoreResult<()> {
    sql.run(
        "INSERT INTO server_keys (purpose, generation, public_key, secret, created_at)
         VALUES ($1, 1, $2, $3, $4) ON CONFLICT DO NOTHING",
        &[&purpose, &public_key, &secret, &now],
    )
}

pub(super) fn replace(
    sql: &Sql,
    purpose: &str,
    public_key: [u8; 32],
    secret: [u8; 32],
    now: Millis,
) -> StoreResult<()> {
    sql.execute("UPDATE server_keys SET secret = NULL WHERE purpose = $1", &[&purpose])?;
    let query = "SELECT coalesce(max(generation), 0) + 1 FROM server_keys WHERE purpose = $1";
    let generation: i64 = sql.value(query, &[&purpose])?;
    sql.execute(
        "INSERT INTO server_keys (purpose, generation, public_key, secret, created_at)
         VALUES ($1, $2, $3, $4, $5)",
        &[&purpose, &generation, &public_key, &secret, &now],
    )
    .map(drop)
}

pub(super) fn newest_secret(sql: &Sql, purpose: &str) -> StoreResult<(KeyId, [u8; 32])> {
    let newest = sql.optional(
        "SELECT id, secret FROM server_keys WHERE purpose = $1 ORDER BY generation DESC LIMIT 1",
        &[&purpose],
        |row| Ok((KeyId(row.take()?), row.take()?)),
    );
    newest?.ok_or_else(|| StoreError::new(format!("the server has no key for {purpose}")))
}

/// Newest first.
pub(super) fn public_keys(sql: &Sql, purpose: &str) -> StoreResult<Vec<[u8; 32]>> {
    let query = "SELECT public_key FROM server_keys WHERE purpose = $1 ORDER BY generation DESC";
    sql.all(query, &[&purpose], |row| row.take())
}
