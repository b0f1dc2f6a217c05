//! Writing: which boards a game has, and which run stands for each player on them.

use reprise_protocol::{Placing, Standing};
use reprise_replay::manifest::{Board, Exclusion};

use super::{
    StoredBoard,
    ladder::Ladder,
    position::{Position, orient},
};
use crate::{
    runs::{self, AcceptedRun, RunId},
    store::{Json, Sql, StoreResult},
};

/// A run was taken by a board, whose lowest ladder this is.
struct Taken {
    ladder: Ladder,
    improved: bool,
}

/// Offers a run to each of its game's boards, and says what each made of it, by name.
pub(crate) fn rank(sql: &Sql, game: &str, run: &AcceptedRun) -> StoreResult<Vec<Placing>> {
    let place = |board: StoredBoard| {
        let (standing, reason) = match offer(sql, &board, run)? {
            Ok(Taken { ladder, improved }) => {
                (Some(Standing { rank: ladder.rank_of(sql, run.player)?, improved }), None)
            }
            Err(exclusion) => (None, Some(exclusion.code().into())),
        };
        Ok(Placing { board: board.definition.name, standing, reason })
    };
    boards_of(sql, game)?.into_iter().map(place).collect()
}

/// The least `allowance_secs` of a game's boards.
pub(crate) fn strictest_allowance(sql: &Sql, game: &str) -> StoreResult<u32> {
    sql.value("SELECT min(allowance_secs) FROM boards WHERE game = $1", &[&game])
}

/// Makes a game's boards the ones given. A new or changed one is filled from the stored runs, so
/// dropping or mistyping a board loses nothing.
pub(crate) fn define(sql: &Sql, game: &str, wanted: &[Board]) -> StoreResult<()> {
    let (kept, stale): (Vec<_>, Vec<_>) =
        boards_of(sql, game)?.into_iter().partition(|board| wanted.contains(&board.definition));
    for board in stale {
        sql.execute("DELETE FROM boards WHERE id = $1", &[&board.id])?;
    }
    let missing = wanted.iter().filter(|&board| kept.iter().all(|kept| kept.definition != *board));
    let added = missing.map(|board| insert(sql, game, board)).collect::<StoreResult<Vec<_>>>()?;
    if added.is_empty() { Ok(()) } else { fill(sql, game, &added) }
}

fn fill(sql: &Sql, game: &str, boards: &[StoredBoard]) -> StoreResult<()> {
    let mut after = RunId(0);
    loop {
        let runs = runs::accepted_after(sql, game, after)?;
        let Some(last) = runs.last() else { return Ok(()) };
        after = last.id;
        for run in &runs {
            boards.iter().try_for_each(|board| offer(sql, board, run).map(drop))?;
        }
    }
}

fn offer(
    sql: &Sql,
    board: &StoredBoard,
    run: &AcceptedRun,
) -> StoreResult<Result<Taken, Exclusion>> {
    let Board { order, min_level, allowance_secs, .. } = board.definition;
    let level = run.lateness.level(allowance_secs);
    let sort_key = match board.definition.value_of(run.finished, &run.stats, level) {
        Ok(value) => orient(order, value),
        Err(exclusion) => return Ok(Err(exclusion)),
    };
    let position = Position { sort_key, arrived_at: run.arrived_at, run: run.id.0 };
    for higher in board.levels().filter(|&higher| min_level < higher && higher <= level) {
        board.ladder(sql, higher)?.offer(sql, run.player, position)?;
    }
    let ladder = board.ladder(sql, min_level)?;
    Ok(Ok(Taken { ladder, improved: ladder.offer(sql, run.player, position)? }))
}

fn boards_of(sql: &Sql, game: &str) -> StoreResult<Vec<StoredBoard>> {
    let query = "SELECT id, definition FROM boards WHERE game = $1 ORDER BY name";
    sql.all(query, &[&game], StoredBoard::take)
}

fn insert(sql: &Sql, game: &str, board: &Board) -> StoreResult<StoredBoard> {
    let id = sql.value(
        "INSERT INTO boards (game, name, allowance_secs, definition) VALUES ($1, $2, $3, $4)
         RETURNING id",
        &[&game, &board.name, &board.allowance_secs, &Json(board)],
    )?;
    let board = StoredBoard { id, definition: board.clone() };
    board.create_ladders(sql).map(|()| board)
}
