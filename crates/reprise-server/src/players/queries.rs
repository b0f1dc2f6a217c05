use super::{Player, PlayerId};
use crate::{
    config::Millis,
    store::{Sql, StoreResult},
};

pub(super) fn insert(sql: &Sql, player: &Player, token: [u8; 32], now: Millis) -> StoreResult<()> {
    let id: i64 = sql.value(
        "INSERT INTO players (public_id, name, created_at) VALUES ($1, $2, $3) RETURNING id",
        &[&player.id, &player.name, &now],
    )?;
    sql.execute("INSERT INTO tokens (sha256, player_id) VALUES ($1, $2)", &[&token, &id]).map(drop)
}

pub(super) fn owner_of(sql: &Sql, token: [u8; 32]) -> StoreResult<Option<PlayerId>> {
    let query = "SELECT player_id FROM tokens WHERE sha256 = $1";
    sql.optional(query, &[&token], |row| row.take().map(PlayerId))
}

pub(super) fn find(sql: &Sql, id: PlayerId) -> StoreResult<Option<Player>> {
    sql.optional("SELECT public_id, name FROM players WHERE id = $1", &[&id.0], Player::take)
}

pub(super) fn rename(sql: &Sql, id: PlayerId, name: &str) -> StoreResult<Option<Player>> {
    let query = "UPDATE players SET name = $2 WHERE id = $1 RETURNING public_id, name";
    sql.optional(query, &[&id.0, &name], Player::take)
}
