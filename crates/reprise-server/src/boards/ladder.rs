//! A ladder is one period of a board, as if only runs of at least one level had been played. It is
//! made when its first entry comes.

use reprise_protocol::Level;
use reprise_replay::manifest::Period;

use super::{
    StoredBoard,
    entry::{StoredEntry, stored_level},
    position::Position,
    tally::{Node, Tally},
};
use crate::{
    config::Millis,
    players::PlayerId,
    store::{Sql, StoreError, StoreResult},
};

/// Which ladder is meant, whether or not it has been made.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LadderKey {
    pub board: i64,
    pub period: Millis,
    pub min_level: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Ladder(pub i64);

impl LadderKey {
    pub fn new(board: &StoredBoard, period: &Period, at_least: Level) -> Self {
        let min_level = stored_level(at_least.max(board.definition.min_level));
        Self { board: board.id, period: period.start.as_millisecond(), min_level }
    }

    pub fn tally(self, sql: &Sql) -> StoreResult<Option<Tally>> {
        sql.optional(
            "SELECT id, root FROM ladders WHERE board_id = $1 AND min_level = $2 AND period = $3",
            &[&self.board, &self.min_level, &self.period],
            Tally::take,
        )
    }

    /// Differs whenever the ladder's entries do.
    pub fn stamp(self, sql: &Sql) -> StoreResult<Option<(i64, i64)>> {
        sql.optional(
            "SELECT id, changes FROM ladders WHERE board_id = $1 AND min_level = $2 AND period = $3",
            &[&self.board, &self.min_level, &self.period],
            |row| Ok((row.take()?, row.take()?)),
        )
    }

    pub fn entry_of(
        self,
        sql: &Sql,
        player: PlayerId,
    ) -> StoreResult<Option<(Ladder, StoredEntry)>> {
        sql.optional(
            "SELECT l.id, e.position, e.run, e.level, e.sums
             FROM ladders l JOIN entries e ON e.player_id = $4 AND e.ladder_id = l.id
             WHERE l.board_id = $1 AND l.min_level = $2 AND l.period = $3",
            &[&self.board, &self.min_level, &self.period, &player.0],
            |row| Ok((Ladder(row.take()?), StoredEntry::take(row)?)),
        )
    }

    pub fn find_or_make(self, sql: &Sql, board: &StoredBoard) -> StoreResult<Ladder> {
        loop {
            if let Some((id, _)) = self.stamp(sql)? {
                return Ok(Ladder(id));
            }
            let root = Node::first_root(Position::width(&board.definition), board.fan_out);
            sql.run(
                "INSERT INTO ladders (board_id, min_level, period, root) VALUES ($1, $2, $3, $4)
                 ON CONFLICT DO NOTHING",
                &[&self.board, &self.min_level, &self.period, &root.bytes()],
            )?;
        }
    }
}

impl Ladder {
    /// Changes a player's entry and the tally together. It fails if `old` is no longer the entry,
    /// as it may not be where two servers write for one player at once.
    pub fn replace(
        self,
        sql: &Sql,
        player: PlayerId,
        old: Option<&StoredEntry>,
        new: Option<&StoredEntry>,
    ) -> StoreResult<Tally> {
        let mut tally = Tally::lock(sql, self)?;
        if let Some(old) = old {
            self.delete(sql, old)?;
            tally.count(sql, &old.position, -1)?;
        }
        if let Some(new) = new {
            self.insert(sql, player, new)?;
            tally.count(sql, &new.position, 1)?;
        }
        tally.save(sql)?;
        Ok(tally)
    }

    /// Leaves the tally to the caller.
    pub fn delete(self, sql: &Sql, entry: &StoredEntry) -> StoreResult<()> {
        let query = "DELETE FROM entries WHERE ladder_id = $1 AND position = $2";
        match sql.execute(query, &[&self.0, &entry.position.0])? {
            0 => Err(StoreError::new("an entry was changed by another transaction")),
            _ => Ok(()),
        }
    }

    fn insert(self, sql: &Sql, player: PlayerId, entry: &StoredEntry) -> StoreResult<()> {
        let (level, sums) = (stored_level(entry.level), entry.stored_sums());
        sql.run(
            "INSERT INTO entries (ladder_id, position, player_id, run, level, sums)
             VALUES ($1, $2, $3, $4, $5, $6)",
            &[&self.0, &entry.position.0, &player.0, &entry.run, &level, &sums],
        )
    }
}
