//! Counts of tickets by address and by player. They are kept up as tickets are drawn, so that judging
//! a run reads a few rows however busy its player or their address has been.

use std::collections::HashMap;

use reprise_integrity::signals::{AddressUse, TicketUse};

use super::{day_of, first_day_kept};
use crate::{
    app::App,
    http::Peer,
    players::PlayerId,
    runs::AcceptedRun,
    store::{Sql, StoreResult, params},
};

/// A player who is drawing tickets, today, at an address.
#[derive(Clone, Copy)]
pub(crate) struct Drawer {
    player: PlayerId,
    day: i64,
    address: [u8; 32],
}

impl Drawer {
    pub fn new(app: &App, player: PlayerId, peer: Peer) -> Self {
        let day = day_of(app.config.clock.now());
        Self { player, day, address: app.keys.integrity.hash_address(day, &peer.octets()) }
    }

    pub fn count_fresh(&self, sql: &Sql, game: &str) -> StoreResult<()> {
        sql.run(
            "INSERT INTO ticket_days (player_id, day, game, drawn, played) VALUES ($1, $2, $3, 1, 0)
             ON CONFLICT (player_id, day, game) DO UPDATE SET drawn = ticket_days.drawn + 1",
            &[&self.player.0, &self.day, &game],
        )?;
        self.count_at_address(sql, 1)
    }

    /// For tickets that are never abandoned: a device renews its stock whether it plays or not, and
    /// a challenge has only one seed.
    pub fn count_at_address(&self, sql: &Sql, tickets: u32) -> StoreResult<()> {
        let new_players = sql.execute(
            "INSERT INTO address_players (player_id, day, hash) VALUES ($1, $2, $3)
             ON CONFLICT DO NOTHING",
            &[&self.player.0, &self.day, &self.address],
        )?;
        sql.run(
            "INSERT INTO address_days (day, hash, players, tickets) VALUES ($1, $2, $3, $4)
             ON CONFLICT (day, hash) DO UPDATE
             SET players = address_days.players + excluded.players,
                 tickets = address_days.tickets + excluded.tickets",
            &[&self.day, &self.address, &(new_players as u32), &tickets],
        )
    }
}

/// Where each run's player has lately drawn tickets; at most a few dozen places.
pub(super) fn addresses(sql: &Sql, runs: &[AcceptedRun]) -> StoreResult<Vec<Vec<AddressUse>>> {
    sql.all_each(
        "SELECT a.players, a.tickets
         FROM address_players p JOIN address_days a ON a.day = p.day AND a.hash = p.hash
         WHERE p.player_id = $1 AND p.day >= $2 ORDER BY p.day DESC LIMIT 32",
        runs.iter().map(|run| params(&[&run.player.0, &first_day_kept(run.received_at)])),
        |row| Ok(AddressUse { players: row.take()?, tickets: row.take()? }),
    )
}

/// Counts runs on fresh tickets, each with whether it was played, and gives the counts of its
/// ticket's day by its player.
pub(super) fn count_runs<'a>(
    sql: &Sql,
    runs: impl Iterator<Item = (&'a AcceptedRun, bool)>,
) -> StoreResult<HashMap<PlayerId, TicketUse>> {
    let counts = sql.all_each(
        "UPDATE ticket_days SET played = played + $4 WHERE player_id = $1 AND day = $2 AND game = $3
         RETURNING player_id, drawn, played",
        runs.map(|(run, is_played)| {
            params(&[&run.player.0, &day_of(run.issued_at), &run.game, &u32::from(is_played)])
        }),
        |row| Ok((PlayerId(row.take()?), TicketUse { drawn: row.take()?, played: row.take()? })),
    );
    Ok(counts?.into_iter().flatten().collect())
}
