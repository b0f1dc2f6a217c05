//! Which player each of a studio's subjects is, and the bans that outlive a deleted player.

use super::studio::Identity;
use crate::{
    config::Millis,
    players::PlayerId,
    store::{Sql, StoreResult},
    token,
};

pub(super) fn player_of(sql: &Sql, identity: &Identity) -> StoreResult<Option<PlayerId>> {
    sql.optional(
        "SELECT player_id FROM studio_logins WHERE issuer = $1 AND subject = $2",
        &[&identity.issuer, &identity.subject],
        |row| row.take().map(PlayerId),
    )
}

pub(super) fn issuers_of(sql: &Sql, player: PlayerId) -> StoreResult<Vec<String>> {
    let query = "SELECT issuer FROM studio_logins WHERE player_id = $1 ORDER BY issuer";
    sql.all(query, &[&player.0], |row| row.take())
}

pub(super) fn link(sql: &Sql, identity: &Identity, player: PlayerId) -> StoreResult<()> {
    let query = "INSERT INTO studio_logins (issuer, subject, player_id) VALUES ($1, $2, $3)";
    sql.run(query, &[&identity.issuer, &identity.subject, &player.0])
}

/// Keeps a hash of each studio login of a player who is about to be deleted, if they are banned.
pub(in crate::players) fn remember_ban(sql: &Sql, player: PlayerId) -> StoreResult<()> {
    let bans = sql.all(
        "SELECT s.issuer, s.subject, p.banned_at
         FROM studio_logins s JOIN players p ON p.id = s.player_id
         WHERE p.id = $1 AND p.banned_at IS NOT NULL",
        &[&player.0],
        |row| Ok((hash(&row.take::<String>()?, &row.take::<String>()?), row.take::<Millis>()?)),
    )?;
    let query = "INSERT INTO banned_subjects (sha256, banned_at) VALUES ($1, $2)";
    bans.iter().try_for_each(|(hash, at)| sql.run(query, &[hash, at]))
}

pub(super) fn left_a_ban(sql: &Sql, identity: &Identity) -> StoreResult<bool> {
    let query = "SELECT EXISTS (SELECT 1 FROM banned_subjects WHERE sha256 = $1)";
    sql.value(query, &[&hash(&identity.issuer, &identity.subject)])
}

/// Moves a remembered ban to the subject's new player, where the operator can see and lift it.
pub(super) fn pass_on_ban(sql: &Sql, identity: &Identity, player: PlayerId) -> StoreResult<()> {
    let banned_at = sql.optional(
        "DELETE FROM banned_subjects WHERE sha256 = $1 RETURNING banned_at",
        &[&hash(&identity.issuer, &identity.subject)],
        |row| row.take::<Millis>(),
    )?;
    sql.run("UPDATE players SET banned_at = $2 WHERE id = $1", &[&player.0, &banned_at])
}

fn hash(issuer: &str, subject: &str) -> [u8; 32] {
    token::hash(&format!("{issuer}\0{subject}"))
}
