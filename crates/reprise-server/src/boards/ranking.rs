//! Reading: pages of a board, and one player's place on it.

use reprise_protocol::Level;
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    StoredBoard,
    ladder::Ladder,
    position::{Position, orient},
};
use crate::{
    players::Player,
    runs::Lateness,
    store::{Row, Sql, StoreResult},
};

/// A player's best run on a board.
#[derive(Serialize, ToSchema)]
pub(super) struct Entry {
    /// Equal values share a rank: 1, 2, 2, 4.
    rank: i64,
    player: Player,
    value: i64,
    /// The run's id.
    run: String,
    /// The run's level on this board.
    level: Level,
    #[serde(skip)]
    position: Position,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Page {
    entries: Vec<Entry>,
    /// The cursor of the next page; null on the last.
    #[schema(required)]
    next: Option<String>,
}

pub(super) fn find(sql: &Sql, game: &str, name: &str) -> StoreResult<Option<StoredBoard>> {
    let query = "SELECT id, definition FROM boards WHERE game = $1 AND name = $2";
    sql.optional(query, &[&game, &name], StoredBoard::take)
}

impl StoredBoard {
    pub fn page(&self, sql: &Sql, level: Level, after: Position, limit: u32) -> StoreResult<Page> {
        let ladder = self.ladder(sql, level)?;
        let mut entries = sql.all(
            "SELECT e.sort_key, e.arrived_at, e.run_id, p.public_id, p.name, t.public_id,
                    r.lateness
             FROM entries e
             JOIN players p ON p.id = e.player_id
             JOIN runs r ON r.id = e.run_id
             JOIN tickets t ON t.id = r.ticket_id
             WHERE e.ladder_id = $1 AND (e.sort_key, e.arrived_at, e.run_id) > ($2, $3, $4)
             ORDER BY e.sort_key, e.arrived_at, e.run_id LIMIT $5",
            &[&ladder.0, &after.sort_key, &after.arrived_at, &after.run, &(limit + 1)],
            |row| self.take_unranked(row),
        )?;
        let more = entries.len() > limit as usize;
        entries.truncate(limit as usize);
        assign_ranks(sql, ladder, &mut entries)?;
        let next = entries.last().filter(|_| more).map(|last| last.position.to_cursor());
        Ok(Page { entries, next })
    }

    pub fn entry_of(&self, sql: &Sql, level: Level, player: &str) -> StoreResult<Option<Entry>> {
        let ladder = self.ladder(sql, level)?;
        let mut entry = sql.optional(
            "SELECT e.sort_key, e.arrived_at, e.run_id, p.public_id, p.name, t.public_id,
                    r.lateness
             FROM players p
             JOIN entries e ON e.ladder_id = $1 AND e.player_id = p.id
             JOIN runs r ON r.id = e.run_id
             JOIN tickets t ON t.id = r.ticket_id
             WHERE p.public_id = $2",
            &[&ladder.0, &player],
            |row| self.take_unranked(row),
        )?;
        assign_ranks(sql, ladder, entry.as_mut_slice())?;
        Ok(entry)
    }

    fn take_unranked(&self, row: &mut Row) -> StoreResult<Entry> {
        let position =
            Position { sort_key: row.take()?, arrived_at: row.take()?, run: row.take()? };
        let value = orient(self.definition.order, position.sort_key);
        let (player, run) = (Player::take(row)?, row.take()?);
        let level = Lateness(row.take()?).level(self.definition.allowance_secs);
        Ok(Entry { rank: 0, player, value, run, level, position })
    }
}

/// Ranks neighbouring entries, the first of which may be in the middle of a tie.
fn assign_ranks(sql: &Sql, ladder: Ladder, entries: &mut [Entry]) -> StoreResult<()> {
    let Some(first) = entries.first().map(|first| first.position) else { return Ok(()) };
    let better = ladder.count_better(sql, first.sort_key)?;
    let (mut rank, mut ahead) = (better + 1, better + ladder.count_tied_and_earlier(sql, first)?);
    for tie in entries.chunk_by_mut(|a, b| a.value == b.value) {
        tie.iter_mut().for_each(|entry| entry.rank = rank);
        ahead += tie.len() as i64;
        rank = ahead + 1;
    }
    Ok(())
}
