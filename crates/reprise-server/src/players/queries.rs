use super::{Name, Player, PlayerId, caller::gone, credentials};
use crate::{
    boards,
    config::Millis,
    http::Problem,
    store::{Sql, StoreResult},
};

pub(super) fn insert(
    sql: &Sql,
    public_id: &str,
    name: &Name,
    now: Millis,
) -> StoreResult<PlayerId> {
    sql.value(
        "INSERT INTO players (public_id, name, skeleton, created_at) VALUES ($1, $2, $3, $4)
         RETURNING id",
        &[&public_id, &name.text, &name.skeleton, &now],
    )
    .map(PlayerId)
}

pub(super) fn find(sql: &Sql, id: PlayerId) -> StoreResult<Option<Player>> {
    sql.optional("SELECT public_id, name FROM players WHERE id = $1", &[&id.0], Player::take)
}

impl Name {
    /// Renames a player, unless the name imitates another's.
    pub fn give_to(&self, sql: &Sql, id: PlayerId) -> StoreResult<Result<Player, Problem>> {
        if let Err(refusal) = self.check_against_others(sql, Some(id))? {
            return Ok(Err(refusal));
        }
        let renamed = sql.optional(
            "UPDATE players SET name = $2, skeleton = $3 WHERE id = $1 RETURNING public_id, name",
            &[&id.0, &self.text, &self.skeleton],
            Player::take,
        );
        Ok(renamed?.ok_or_else(gone))
    }
}

/// Takes a player off the boards as a ban would, and then lets the cascades take everything else.
pub(super) fn erase(sql: &Sql, id: PlayerId, now: Millis) -> StoreResult<()> {
    credentials::remember_ban(sql, id)?;
    sql.run("UPDATE players SET banned_at = $2 WHERE id = $1", &[&id.0, &now])?;
    boards::reconsider(sql, id)?;
    sql.run("DELETE FROM players WHERE id = $1", &[&id.0])
}
