//! Which boards a game has.

use std::ops::Range;

use reprise_protocol::Level;
use reprise_replay::manifest::Board;

use crate::{
    runs::{self, Allowance, RunId},
    store::{Json, Row, Sql, StoreError, StoreResult},
};

pub(crate) struct StoredBoard {
    /// It lasts until a version is published that has no board of this name.
    pub id: i64,
    pub game: String,
    pub definition: Board,
    /// The stored runs that it has yet to be offered.
    pub(super) unfilled: Range<RunId>,
    pub(super) fan_out: u32,
}

macro_rules! boards_where {
    ($rest:literal) => {
        concat!(
            "SELECT id, game, definition, unfilled_from, unfilled_until, fan_out FROM boards WHERE ",
            $rest
        )
    };
}

impl StoredBoard {
    /// Whether its entries are still incomplete.
    pub fn is_filling(&self) -> bool {
        !self.unfilled.is_empty()
    }

    /// The lowest level of each ladder that takes a run of `level`. The first is the board's own.
    pub(super) fn levels_up_to(&self, level: Level) -> impl Iterator<Item = Level> + use<> {
        let taken = self.definition.min_level..=level;
        Level::ALL.into_iter().filter(move |level| taken.contains(level))
    }

    fn take(row: &mut Row) -> StoreResult<Self> {
        Ok(Self {
            id: row.take()?,
            game: row.take()?,
            definition: row.take_json()?,
            unfilled: RunId(row.take()?)..RunId(row.take()?),
            fan_out: row.take()?,
        })
    }
}

pub(crate) fn find(sql: &Sql, game: &str, name: &str) -> StoreResult<Option<StoredBoard>> {
    sql.optional(boards_where!("game = $1 AND name = $2"), &[&game, &name], StoredBoard::take)
}

/// By name.
pub(crate) fn of_game(sql: &Sql, game: &str) -> StoreResult<Vec<StoredBoard>> {
    sql.all(boards_where!("game = $1 ORDER BY name"), &[&game], StoredBoard::take)
}

pub(super) fn next_to_fill(sql: &Sql) -> StoreResult<Option<StoredBoard>> {
    let query = boards_where!("unfilled_from < unfilled_until ORDER BY id LIMIT 1");
    sql.optional(query, &[], StoredBoard::take)
}

pub(super) fn note_filled(sql: &Sql, board: &StoredBoard, until: RunId) -> StoreResult<()> {
    let query = "UPDATE boards SET unfilled_from = $2 WHERE id = $1";
    sql.execute(query, &[&board.id, &until.0]).map(drop)
}

/// The least `allowance_secs` and `pause_budget_secs` of a game's boards. A challenge takes no run
/// that they matter to, so its own count only in a game that has no other board.
pub(crate) fn strictest_allowance(sql: &Sql, game: &str) -> StoreResult<Allowance> {
    let least = sql.optional(
        "SELECT min(allowance_secs), min(pause_budget_secs) FROM boards WHERE game = $1
         GROUP BY is_challenge ORDER BY is_challenge LIMIT 1",
        &[&game],
        |row| Ok(Allowance { late_secs: row.take()?, paused_secs: row.take()? }),
    );
    least?.ok_or_else(|| StoreError::new("a game has no boards"))
}

/// Makes a game's boards the ones given. One that is new, or ranks otherwise, starts empty and is
/// then filled from the stored runs, so dropping or mistyping a board loses nothing.
pub(crate) fn define(sql: &Sql, game: &str, wanted: &[Board]) -> StoreResult<()> {
    let stored = of_game(sql, game)?;
    // A game always has a board, so one without is new and has no runs.
    let until = if stored.is_empty() { RunId(1) } else { runs::next_id(sql)? };
    for board in stored.iter().filter(|it| wanted.iter().all(|w| w.name != it.definition.name)) {
        sql.execute("DELETE FROM boards WHERE id = $1", &[&board.id])?;
    }
    wanted.iter().try_for_each(|board| {
        match stored.iter().find(|stored| stored.definition.ranks_like(board)) {
            Some(kept) => amend(sql, kept, board),
            None => start_afresh(sql, game, board, until),
        }
    })
}

fn amend(sql: &Sql, stored: &StoredBoard, board: &Board) -> StoreResult<()> {
    let query = "UPDATE boards SET definition = $2 WHERE id = $1";
    sql.execute(query, &[&stored.id, &Json(board)]).map(drop)
}

fn start_afresh(sql: &Sql, game: &str, board: &Board, until: RunId) -> StoreResult<()> {
    let id: i64 = sql.value(
        "INSERT INTO boards (game, name, allowance_secs, definition, unfilled_from, unfilled_until,
                             pause_budget_secs, is_challenge)
         VALUES ($1, $2, $3, $4, 1, $5, $6, $7)
         ON CONFLICT (game, name) DO UPDATE
         SET allowance_secs = excluded.allowance_secs, definition = excluded.definition,
             unfilled_from = excluded.unfilled_from, unfilled_until = excluded.unfilled_until,
             pause_budget_secs = excluded.pause_budget_secs, is_challenge = excluded.is_challenge
         RETURNING id",
        &[
            &game,
            &board.name,
            &board.allowance_secs,
            &Json(board),
            &until.0,
            &board.pause_budget_secs,
            &u32::from(board.challenge.is_some()),
        ],
    )?;
    sql.execute("UPDATE ladders SET board_id = NULL WHERE board_id = $1", &[&id]).map(drop)
}
