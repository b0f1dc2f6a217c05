//! A ladder is a board as if only runs of at least one level had been played. A board has one for
//! each level that it takes, and the lowest is the board itself.

use reprise_protocol::Level;

use super::{StoredBoard, position::Position};
use crate::{
    players::PlayerId,
    store::{Sql, StoreResult},
};

#[derive(Clone, Copy)]
pub(super) struct Ladder(pub i64);

impl StoredBoard {
    /// The lowest level of each of its ladders.
    pub fn levels(&self) -> impl Iterator<Item = Level> {
        Level::ALL.into_iter().filter(|&level| level >= self.definition.min_level)
    }

    pub fn create_ladders(&self, sql: &Sql) -> StoreResult<()> {
        let query = "INSERT INTO ladders (board_id, min_level) VALUES ($1, $2)";
        self.levels().try_for_each(|level| sql.execute(query, &[&self.id, &level.name()]).map(drop))
    }

    pub fn ladder(&self, sql: &Sql, at_least: Level) -> StoreResult<Ladder> {
        let level = at_least.max(self.definition.min_level);
        let query = "SELECT id FROM ladders WHERE board_id = $1 AND min_level = $2";
        sql.value(query, &[&self.id, &level.name()]).map(Ladder)
    }
}

impl Ladder {
    /// Says whether the run is now the player's entry.
    pub fn offer(self, sql: &Sql, player: PlayerId, position: Position) -> StoreResult<bool> {
        let changed = sql.execute(
            "INSERT INTO entries (ladder_id, player_id, sort_key, arrived_at, run_id)
             VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (ladder_id, player_id) DO UPDATE
             SET sort_key = excluded.sort_key, arrived_at = excluded.arrived_at,
                 run_id = excluded.run_id
             WHERE (excluded.sort_key, excluded.arrived_at)
                 < (entries.sort_key, entries.arrived_at)",
            &[&self.0, &player.0, &position.sort_key, &position.arrived_at, &position.run],
        )?;
        Ok(changed > 0)
    }

    /// For a player who has an entry.
    pub fn rank_of(self, sql: &Sql, player: PlayerId) -> StoreResult<u64> {
        let query = "SELECT sort_key FROM entries WHERE ladder_id = $1 AND player_id = $2";
        let sort_key = sql.value(query, &[&self.0, &player.0])?;
        Ok(self.count_better(sql, sort_key)?.unsigned_abs() + 1)
    }

    pub fn count_better(self, sql: &Sql, sort_key: i64) -> StoreResult<i64> {
        let query = "SELECT count(*) FROM entries WHERE ladder_id = $1 AND sort_key < $2";
        sql.value(query, &[&self.0, &sort_key])
    }

    pub fn count_tied_and_earlier(self, sql: &Sql, position: Position) -> StoreResult<i64> {
        sql.value(
            "SELECT count(*) FROM entries
             WHERE ladder_id = $1 AND sort_key = $2 AND (arrived_at, run_id) < ($3, $4)",
            &[&self.0, &position.sort_key, &position.arrived_at, &position.run],
        )
    }
}
