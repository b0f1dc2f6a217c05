use super::{Ticket, TicketId};
use crate::{
    config::Millis,
    games::VersionId,
    players::PlayerId,
    store::{Sql, StoreResult},
};

pub(super) struct NewTicket {
    pub public_id: String,
    pub player: PlayerId,
    pub version: VersionId,
    pub seed: u64,
    pub issued_at: Millis,
    pub expires_at: Millis,
}

pub(super) fn insert(sql: &Sql, ticket: &NewTicket) -> StoreResult<()> {
    let NewTicket { public_id, player, version, seed, issued_at, expires_at } = ticket;
    sql.execute(
        "INSERT INTO tickets (public_id, player_id, version_id, seed, issued_at, expires_at)
         VALUES ($1, $2, $3, $4, $5, $6)",
        &[public_id, &player.0, &version.0, &seed.cast_signed(), issued_at, expires_at],
    )
    .map(drop)
}

pub(crate) fn find(sql: &Sql, public_id: &str) -> StoreResult<Option<Ticket>> {
    sql.optional(
        "SELECT id, player_id, version_id, seed, issued_at, expires_at, timeouts, cooling_until,
                EXISTS (SELECT 1 FROM runs WHERE ticket_id = tickets.id)
         FROM tickets WHERE public_id = $1",
        &[&public_id],
        |row| {
            Ok(Ticket {
                id: TicketId(row.take()?),
                player: PlayerId(row.take()?),
                version: VersionId(row.take()?),
                seed: row.take::<i64>()?.cast_unsigned(),
                issued_at: row.take()?,
                expires_at: row.take()?,
                timeouts: row.take()?,
                cooling_until: row.take()?,
                spent: row.take()?,
            })
        },
    )
}

pub(crate) fn cool_off(sql: &Sql, id: TicketId, until: Millis) -> StoreResult<()> {
    let query = "UPDATE tickets SET timeouts = timeouts + 1, cooling_until = $2 WHERE id = $1";
    sql.execute(query, &[&id.0, &until]).map(drop)
}
