//! A ladder is one period of a board, as if only runs of at least one level had been played. It is
//! made when its first entry comes.

use std::collections::BTreeMap;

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
    store::{Sql, StoreResult, params},
};

const TALLY: &str =
    "SELECT id, root FROM ladders WHERE board_id = $1 AND min_level = $2 AND period = $3";

/// Which ladder is meant, whether or not it has been made.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LadderKey {
    pub board: i64,
    pub period: Millis,
    pub min_level: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ladder(pub i64);

impl LadderKey {
    pub fn new(board: &StoredBoard, period: &Period, at_least: Level) -> Self {
        let min_level = stored_level(at_least.max(board.definition.min_level));
        Self { board: board.id, period: period.start.as_millisecond(), min_level }
    }

    pub fn tally(self, sql: &Sql) -> StoreResult<Option<Tally>> {
        sql.optional(TALLY, &[&self.board, &self.min_level, &self.period], Tally::take)
    }

    pub fn find_or_make_each(
        sql: &Sql,
        boards: &BTreeMap<Self, &StoredBoard>,
    ) -> StoreResult<BTreeMap<Self, Tally>> {
        let each = boards.keys().map(|key| params(&[&key.board, &key.min_level, &key.period]));
        let found = boards.iter().zip(sql.optional_each(TALLY, each, Tally::take)?);
        found
            .map(|((&key, board), tally)| {
                Ok((key, tally.map_or_else(|| key.make(sql, board), Ok)?))
            })
            .collect()
    }

    /// Differs whenever the ladder's entries do.
    pub fn stamp(self, sql: &Sql) -> StoreResult<Option<(i64, i64)>> {
        sql.optional(
            "SELECT id, changes FROM ladders WHERE board_id = $1 AND min_level = $2 AND period = $3",
            &[&self.board, &self.min_level, &self.period],
            |row| Ok((row.take()?, row.take()?)),
        )
    }

    /// The ladder's tally, with the player's entry if they have one.
    pub fn tally_with_entry(
        self,
        sql: &Sql,
        player: PlayerId,
    ) -> StoreResult<Option<(Tally, Option<StoredEntry>)>> {
        sql.optional(
            "SELECT l.id, l.root, e.position IS NOT NULL, e.position, e.run, e.level, e.sums
             FROM ladders l LEFT JOIN entries e ON e.player_id = $4 AND e.ladder_id = l.id
             WHERE l.board_id = $1 AND l.min_level = $2 AND l.period = $3",
            &[&self.board, &self.min_level, &self.period, &player.0],
            |row| {
                let (tally, has_entry) = (Tally::take(row)?, row.take::<bool>()?);
                Ok((tally, has_entry.then(|| StoredEntry::take(row)).transpose()?))
            },
        )
    }

    pub fn make(self, sql: &Sql, board: &StoredBoard) -> StoreResult<Tally> {
        let root = Node::first_root(Position::width(&board.definition), board.fan_out);
        let id = sql.value(
            "INSERT INTO ladders (board_id, min_level, period, root) VALUES ($1, $2, $3, $4)
             RETURNING id",
            &[&self.board, &self.min_level, &self.period, &root.bytes()],
        )?;
        Ok(Tally::new(Ladder(id), root))
    }
}
