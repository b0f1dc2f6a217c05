//! Writing: which boards a game has, and which run stands for each player on them.

use reprise_replay::manifest::Board;

use super::{StoredBoard, position::orient};
use crate::{
    runs::{self, AcceptedRun, RunId},
    store::{Json, Sql, StoreResult},
};

/// Offers a run to each of its game's boards.
pub(crate) fn rank(sql: &Sql, game: &str, run: &AcceptedRun) -> StoreResult<()> {
    boards_of(sql, game)?.iter().try_for_each(|board| offer(sql, board, run))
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
            boards.iter().try_for_each(|board| offer(sql, board, run))?;
        }
    }
}

fn offer(sql: &Sql, board: &StoredBoard, run: &AcceptedRun) -> StoreResult<()> {
    let Some(value) = board.definition.value_of(run.finished, &run.stats) else { return Ok(()) };
    let sort_key = orient(board.definition.order, value);
    sql.execute(
        "INSERT INTO entries (board_id, player_id, sort_key, arrived_at, run_id)
         VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (board_id, player_id) DO UPDATE
         SET sort_key = excluded.sort_key, arrived_at = excluded.arrived_at, run_id = excluded.run_id
         WHERE (excluded.sort_key, excluded.arrived_at) < (entries.sort_key, entries.arrived_at)",
        &[&board.id, &run.player.0, &sort_key, &run.arrived_at, &run.id.0],
    )
    .map(drop)
}

fn boards_of(sql: &Sql, game: &str) -> StoreResult<Vec<StoredBoard>> {
    sql.all("SELECT id, definition FROM boards WHERE game = $1", &[&game], StoredBoard::take)
}

fn insert(sql: &Sql, game: &str, board: &Board) -> StoreResult<StoredBoard> {
    let id = sql.value(
        "INSERT INTO boards (game, name, definition) VALUES ($1, $2, $3) RETURNING id",
        &[&game, &board.name, &Json(board)],
    )?;
    Ok(StoredBoard { id, definition: board.clone() })
}
