use reprise_replay::Seed;

use super::{Ticket, TicketId, issued::Issued};
use crate::{
    challenges::{Round, RoundId},
    config::Millis,
    games::VersionId,
    players::PlayerId,
    store::{Batched, Row, Sql, Store, StoreResult, params},
};

/// Well over that of any ticket.
const LONGEST_ID: usize = 64;

/// Whose tickets are counted together: one player's, in all versions of one game.
pub(super) struct Holder {
    pub player: PlayerId,
    pub game: String,
}

/// Some tickets, and the earliest of the instants that they were picked by.
#[derive(Default)]
pub(super) struct Tally {
    pub count: u32,
    pub earliest: Option<Millis>,
}

pub(super) fn insert(
    sql: &Sql,
    player: PlayerId,
    version: VersionId,
    book: Option<&str>,
    ticket: &Issued,
) -> StoreResult<()> {
    let Issued { id, seed, issued_at, expires_at, .. } = ticket;
    sql.run(
        "INSERT INTO tickets (public_id, player_id, version_id, seed, issued_at, expires_at, book)
         VALUES ($1, $2, $3, $4, $5, $6, $7)",
        &[id, &player.0, &version.0, &seed.0.cast_signed(), issued_at, expires_at, &book],
    )
}

pub(super) fn insert_attempt(
    sql: &Sql,
    player: PlayerId,
    round: &Round,
    attempt: u32,
    draw: Option<&str>,
    ticket: &Issued,
) -> StoreResult<()> {
    insert(sql, player, round.version.id, None, ticket)?;
    let query = "UPDATE tickets SET round_id = $2, attempt = $3, draw = $4 WHERE public_id = $1";
    sql.run(query, &[&ticket.id, &round.id.0, &attempt, &draw])
}

pub(super) fn of_book(sql: &Sql, holder: &Holder, book: &str) -> StoreResult<Vec<Issued>> {
    sql.all(
        "SELECT t.public_id, t.seed, v.hash, t.issued_at, t.expires_at
         FROM tickets t JOIN versions v ON v.id = t.version_id
         WHERE t.player_id = $1 AND v.game = $2 AND t.book = $3 ORDER BY t.id",
        &[&holder.player.0, &holder.game, &book],
        take_issued,
    )
}

pub(super) fn of_draw(
    sql: &Sql,
    player: PlayerId,
    round: RoundId,
    draw: &str,
) -> StoreResult<Option<Issued>> {
    sql.optional(
        "SELECT t.public_id, t.seed, v.hash, t.issued_at, t.expires_at
         FROM tickets t JOIN versions v ON v.id = t.version_id
         WHERE t.player_id = $1 AND t.round_id = $2 AND t.draw = $3",
        &[&player.0, &round.0, &draw],
        take_issued,
    )
}

fn take_issued(row: &mut Row) -> StoreResult<Issued> {
    Ok(Issued {
        id: row.take()?,
        seed: Seed(row.take::<i64>()?.cast_unsigned()),
        version: row.take()?,
        issued_at: row.take()?,
        expires_at: row.take()?,
    })
}

/// It reads only an index of unspent tickets, so playing a lot does not make drawing slower.
pub(super) fn unspent_fresh(sql: &Sql, holder: &Holder, now: Millis) -> StoreResult<Tally> {
    let query = "SELECT count(*), min(expires_at) FROM tickets
                 WHERE player_id = $1 AND NOT spent AND expires_at > $3 AND book IS NULL
                   AND version_id IN (SELECT id FROM versions WHERE game = $2)";
    tally(sql, query, holder, now)
}

pub(super) fn unspent_stocked(sql: &Sql, holder: &Holder, now: Millis) -> StoreResult<Tally> {
    let query = "SELECT count(*), min(expires_at) FROM tickets
                 WHERE player_id = $1 AND NOT spent AND expires_at > $3 AND book IS NOT NULL
                   AND version_id IN (SELECT id FROM versions WHERE game = $2)";
    tally(sql, query, holder, now)
}

pub(super) fn stocked_since(sql: &Sql, holder: &Holder, since: Millis) -> StoreResult<Tally> {
    let query = "SELECT count(*), min(issued_at) FROM tickets
                 WHERE player_id = $1 AND issued_at > $3 AND book IS NOT NULL
                   AND version_id IN (SELECT id FROM versions WHERE game = $2)";
    tally(sql, query, holder, since)
}

fn tally(sql: &Sql, query: &'static str, holder: &Holder, after: Millis) -> StoreResult<Tally> {
    let tally = sql.optional(query, &[&holder.player.0, &holder.game, &after], |row| {
        Ok(Tally { count: row.take()?, earliest: row.take()? })
    });
    tally.map(Option::unwrap_or_default)
}

pub(crate) async fn find(store: &Store, public_id: &str) -> StoreResult<Option<Ticket>> {
    // Anyone can ask, and the question stays in line after its caller has hung up.
    if public_id.len() > LONGEST_ID {
        return Ok(None);
    }
    store.lookup_batched(Find(public_id.into())).await
}

struct Find(String);

impl Batched for Find {
    type Answer = Option<Ticket>;

    fn answer(sql: &Sql, batch: &[Self]) -> StoreResult<Vec<Self::Answer>> {
        let query = "SELECT id, player_id, version_id, seed, issued_at, expires_at, timeouts,
                            cooling_until, book IS NOT NULL, round_id IS NOT NULL, spent
                     FROM tickets WHERE public_id = $1";
        sql.optional_each(query, batch.iter().map(|Self(public_id)| params(&[public_id])), |row| {
            Ok(Ticket {
                id: TicketId(row.take()?),
                player: PlayerId(row.take()?),
                version: VersionId(row.take()?),
                seed: row.take::<i64>()?.cast_unsigned(),
                issued_at: row.take()?,
                expires_at: row.take()?,
                timeouts: row.take()?,
                cooling_until: row.take()?,
                stocked: row.take()?,
                on_challenge: row.take()?,
                spent: row.take()?,
            })
        })
    }
}

/// False for each that was spent already.
pub(crate) fn spend_each(sql: &Sql, ids: impl Iterator<Item = TicketId>) -> StoreResult<Vec<bool>> {
    // With `NOT spent`, PostgreSQL might choose the index of unspent tickets, and walk it all.
    let query = "UPDATE tickets SET spent = TRUE WHERE id = $1 AND spent IS NOT TRUE RETURNING id";
    let spent = sql.optional_each(query, ids.map(|id| params(&[&id.0])), |_| Ok(()))?;
    Ok(spent.iter().map(Option::is_some).collect())
}

pub(crate) fn cool_off(sql: &Sql, id: TicketId, until: Millis) -> StoreResult<()> {
    let query = "UPDATE tickets SET timeouts = timeouts + 1, cooling_until = $2 WHERE id = $1";
    sql.run(query, &[&id.0, &until])
}
