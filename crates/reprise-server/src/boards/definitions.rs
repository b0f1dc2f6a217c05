//! Which boards a game has.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use reprise_protocol::Level;
use reprise_replay::manifest::Board;

use super::Season;
use crate::{
    config::Millis,
    runs::{self, AcceptedRun, Allowance, RunId},
    store::{Json, Row, Sql, StoreResult, params},
};

pub(crate) struct StoredBoard {
    /// It lasts until its season is given a manifest that has no board of this name.
    pub id: i64,
    pub game: String,
    /// Its name here is the one in URLs, which in a past season is `NAME@SEASON`.
    pub definition: Board,
    /// As its manifest has it.
    pub(super) name: String,
    pub(super) season: Season,
    /// The stored runs that it has yet to be offered.
    pub(super) unfilled: Range<RunId>,
    pub(super) fan_out: u32,
}

macro_rules! boards_where {
    ($rest:literal) => {
        concat!(
            "SELECT b.definition, b.season, g.season, id, game, unfilled_from, unfilled_until, fan_out
             FROM boards b JOIN games g ON g.name = b.game WHERE ",
            $rest
        )
    };
}

impl StoredBoard {
    /// Whether its entries are still incomplete.
    pub fn is_filling(&self) -> bool {
        !self.unfilled.is_empty()
    }

    /// A challenge has none.
    pub fn season_number(&self) -> Option<u32> {
        self.definition.challenge.is_none().then_some(self.season.0)
    }

    /// The lowest level of each ladder that takes a run of `level`. The first is the board's own.
    pub(super) fn levels_up_to(&self, level: Level) -> impl Iterator<Item = Level> + use<> {
        let taken = self.definition.min_level..=level;
        Level::ALL.into_iter().filter(move |level| taken.contains(level))
    }

    fn take(row: &mut Row) -> StoreResult<Self> {
        let mut definition: Board = row.take_json()?;
        let (season, current) = (Season(row.take()?), Season(row.take()?));
        let name = definition.name.clone();
        if !season.takes(current) {
            definition.name = season.qualify(&name);
        }
        Ok(Self {
            id: row.take()?,
            game: row.take()?,
            definition,
            name,
            season,
            unfilled: RunId(row.take()?)..RunId(row.take()?),
            fan_out: row.take()?,
        })
    }
}

pub(crate) fn find(sql: &Sql, game: &str, name: &str) -> StoreResult<Option<StoredBoard>> {
    let Some((name, season)) = Season::split(name) else {
        // Every read of a board comes here, and for an `IN` SQLite would build a temporary table.
        let query = concat!(
            boards_where!("game = $1 AND b.season = g.season AND b.name = $2 UNION ALL "),
            boards_where!("game = $1 AND b.season = 0 AND b.name = $2 LIMIT 1"),
        );
        return sql.optional(query, &[&game, &name], StoredBoard::take);
    };
    in_season(sql, game, name, season)
}

/// The board that `name` meant just before an instant, if its season has been left since.
pub(crate) fn superseded(
    sql: &Sql,
    game: &str,
    name: &str,
    before: Millis,
) -> StoreResult<Option<StoredBoard>> {
    let query = "SELECT season FROM season_exits WHERE game = $1 AND left_at >= $2
                 ORDER BY id LIMIT 1";
    let season = sql.optional(query, &[&game, &before], |row| row.take().map(Season))?;
    season.map_or(Ok(None), |season| in_season(sql, game, name, season))
}

fn in_season(
    sql: &Sql,
    game: &str,
    name: &str,
    season: Season,
) -> StoreResult<Option<StoredBoard>> {
    let query = boards_where!("game = $1 AND b.season = $3 AND b.name = $2");
    sql.optional(query, &[&game, &name, &season.0], StoredBoard::take)
}

/// Those of every season.
pub(super) fn of_game(sql: &Sql, game: &str) -> StoreResult<Vec<StoredBoard>> {
    sql.all(boards_where!("game = $1"), &[&game], StoredBoard::take)
}

/// Those that were dropped or changed `since` then, as they were. Their ids are no board's.
pub(super) fn former(sql: &Sql, game: &str, since: Millis) -> StoreResult<Vec<StoredBoard>> {
    let query = "SELECT id, season, definition FROM former_boards
                 WHERE game = $1 AND dropped_at >= $2";
    sql.all(query, &[&game, &since], |row| {
        let (id, season) = (-row.take::<i64>()?, Season(row.take()?));
        let definition: Board = row.take_json()?;
        let (game, name, unfilled) = (game.into(), definition.name.clone(), RunId(0)..RunId(0));
        Ok(StoredBoard { id, game, definition, name, season, unfilled, fan_out: 0 })
    })
}

pub(crate) fn forget_former(sql: &Sql, before: Millis) -> StoreResult<()> {
    sql.execute("DELETE FROM former_boards WHERE dropped_at < $1", &[&before]).map(drop)
}

/// The boards that a run's verdict speaks of, by name: the current ones, and its own season's.
pub(crate) fn offered(sql: &Sql, run: &AcceptedRun) -> StoreResult<Vec<StoredBoard>> {
    let query =
        boards_where!("game = $1 AND b.season IN (0, g.season, $2) ORDER BY b.name, b.season DESC");
    sql.all(query, &[&run.game, &run.season.0], StoredBoard::take)
}

/// The boards of every season but the current one, the latest season first.
pub(crate) fn past(sql: &Sql, game: &str) -> StoreResult<Vec<Board>> {
    let query =
        boards_where!("game = $1 AND b.season NOT IN (0, g.season) ORDER BY b.season DESC, id");
    sql.all(query, &[&game], |row| Ok(StoredBoard::take(row)?.definition))
}

pub(super) fn next_to_fill(sql: &Sql) -> StoreResult<Option<StoredBoard>> {
    let query = boards_where!("unfilled_from < unfilled_until ORDER BY id LIMIT 1");
    sql.optional(query, &[], StoredBoard::take)
}

pub(super) fn note_filled(sql: &Sql, board: &StoredBoard, until: RunId) -> StoreResult<()> {
    let query = "UPDATE boards SET unfilled_from = $2 WHERE id = $1";
    sql.run(query, &[&board.id, &until.0])
}

/// The least `allowance_secs` and `pause_budget_secs` of each game's current boards. A challenge takes
/// no run that they matter to, so its own count only in a game that has no other board.
pub(crate) fn strictest_allowances(
    sql: &Sql,
    games: BTreeSet<String>,
) -> StoreResult<BTreeMap<String, Allowance>> {
    let least = sql.optional_each(
        "SELECT min(allowance_secs), min(pause_budget_secs) FROM boards b JOIN games g ON g.name = b.game
         WHERE game = $1 AND b.season IN (0, g.season)
         GROUP BY is_challenge ORDER BY is_challenge LIMIT 1",
        games.iter().map(|game| params(&[game])),
        |row| Ok(Allowance { late_secs: row.take()?, paused_secs: row.take()? }),
    )?;
    Ok(games.into_iter().zip(least).filter_map(|(game, least)| Some((game, least?))).collect())
}

/// Makes the boards of a game's current season the ones given. One that is new, or ranks otherwise,
/// starts empty and is then filled from the stored runs, so dropping or mistyping a board loses
/// nothing that is put right while its tapes are kept. A season that `begins` has no runs yet.
pub(crate) fn define(
    sql: &Sql,
    game: &str,
    season: Season,
    begins: bool,
    wanted: &[Board],
    now: Millis,
) -> StoreResult<()> {
    let query = boards_where!("game = $1 AND b.season IN (0, $2)");
    let stored = sql.all(query, &[&game, &season.0], StoredBoard::take)?;
    for board in stored.iter().filter(|it| !wanted.iter().any(|new| it.definition.ranks_like(new)))
    {
        sql.execute(
            "INSERT INTO former_boards (game, season, definition, dropped_at)
             SELECT game, season, definition, $2 FROM boards WHERE id = $1",
            &[&board.id, &now],
        )?;
    }
    let is_place_of =
        |it: &StoredBoard, board: &Board| it.name == board.name && it.season == season.of(board);
    for board in stored.iter().filter(|it| !wanted.iter().any(|board| is_place_of(it, board))) {
        sql.run("DELETE FROM boards WHERE id = $1", &[&board.id])?;
    }
    let next_run = runs::next_id(sql)?;
    wanted.iter().try_for_each(|board| {
        let place = season.of(board);
        let has_no_runs = begins && (place == season || season == Season::FIRST);
        match stored.iter().find(|stored| stored.definition.ranks_like(board)) {
            Some(kept) => amend(sql, kept, board),
            None if has_no_runs => start_afresh(sql, game, place, board, RunId(1)),
            None => start_afresh(sql, game, place, board, next_run),
        }
    })
}

fn amend(sql: &Sql, stored: &StoredBoard, board: &Board) -> StoreResult<()> {
    let query = "UPDATE boards SET definition = $2 WHERE id = $1";
    sql.run(query, &[&stored.id, &Json(board)])
}

fn start_afresh(
    sql: &Sql,
    game: &str,
    season: Season,
    board: &Board,
    until: RunId,
) -> StoreResult<()> {
    let id: i64 = sql.value(
        "INSERT INTO boards (game, name, allowance_secs, definition, unfilled_from, unfilled_until,
                             pause_budget_secs, is_challenge, season)
         VALUES ($1, $2, $3, $4, 1, $5, $6, $7, $8)
         ON CONFLICT (game, season, name) DO UPDATE
         SET allowance_secs = excluded.allowance_secs, definition = excluded.definition,
             unfilled_from = excluded.unfilled_from, unfilled_until = excluded.unfilled_until,
             pause_budget_secs = excluded.pause_budget_secs
         RETURNING id",
        &[
            &game,
            &board.name,
            &board.allowance_secs,
            &Json(board),
            &until.0,
            &board.pause_budget_secs,
            &u32::from(board.challenge.is_some()),
            &season.0,
        ],
    )?;
    sql.run("UPDATE ladders SET board_id = NULL WHERE board_id = $1", &[&id])
}
