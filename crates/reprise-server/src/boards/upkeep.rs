//! Filling new boards and deleting old ladders, in transactions short enough not to hold up a run.
//! All that is left to do is in the database, so any server takes it up, at any time.

use std::{convert::Infallible, num::NonZeroU32};

use tokio::time::{sleep, timeout};

use super::{
    StoredBoard, definitions,
    offers::{self, Offer},
    wipes::Wipes,
};
use crate::{
    app::App,
    runs::{self, RunId},
    store::{Bell, Sql, Store, StoreResult},
};

/// Enough for the boards of a small server to be whole by the time that they are first read.
const STEPS_AT_PUBLISHING: usize = 16;

/// In turn, each deletes up to 2,000 rows of the ladder `$1`.
const DELETIONS: [&str; 3] = [
    "DELETE FROM entries WHERE ladder_id = $1
       AND position IN (SELECT position FROM entries WHERE ladder_id = $1 LIMIT 2000)",
    "DELETE FROM tally_nodes
     WHERE id IN (SELECT id FROM tally_nodes WHERE ladder_id = $1 LIMIT 2000)",
    "DELETE FROM ladders WHERE id = $1",
];

enum Chore {
    Fill(Box<StoredBoard>),
    DeleteLadder(i64),
}

pub(crate) async fn begin_filling(app: &App) -> StoreResult<()> {
    for _ in 0..STEPS_AT_PUBLISHING {
        if !step(&app.store, app.config.boards.fill_step).await? {
            break;
        }
    }
    Ok(())
}

pub(crate) async fn keep_up_forever(app: &App) -> Infallible {
    let (config, mut doorbell) = (app.config.boards, app.store.doorbells().listen(Bell::Commit));
    loop {
        sleep(config.step_pause).await;
        match step(&app.store, config.fill_step).await {
            Ok(true) => continue,
            Ok(false) => {}
            Err(error) => tracing::error!(%error, "cannot fill a board or delete a ladder"),
        }
        let rung = timeout(config.longest_wait, doorbell.rung());
        let _ = tokio::join!(rung, sleep(config.least_wait));
    }
}

/// Says whether there was anything to do.
pub(super) async fn step(store: &Store, runs: NonZeroU32) -> StoreResult<bool> {
    if store.lookup(next_chore).await?.is_none() {
        return Ok(false);
    }
    let step = store.write(move |sql| match next_chore(sql)? {
        Some(Chore::Fill(board)) => fill_some(sql, &board, runs),
        Some(Chore::DeleteLadder(ladder)) => delete_some(sql, ladder),
        None => Ok(()),
    });
    step.await.map(|()| true)
}

fn next_chore(sql: &Sql) -> StoreResult<Option<Chore>> {
    if let Some(board) = definitions::next_to_fill(sql)? {
        return Ok(Some(Chore::Fill(Box::new(board))));
    }
    let query = "SELECT id FROM ladders WHERE board_id IS NULL LIMIT 1";
    sql.optional(query, &[], |row| row.take().map(Chore::DeleteLadder))
}

/// It counts ids and not the game's runs, so that other games' cannot make a step long.
fn fill_some(sql: &Sql, board: &StoredBoard, runs: NonZeroU32) -> StoreResult<()> {
    let from = board.unfilled.start;
    let until = RunId(from.0 + i64::from(runs.get())).min(board.unfilled.end);
    definitions::note_filled(sql, board, until)?;
    let wipes = Wipes::of(sql, board)?;
    let runs = runs::accepted_within(sql, &board.game, from..until)?;
    let kept = runs.iter().filter(|run| !wipes.cover(run));
    let counting: Vec<_> = kept.flat_map(|run| Offer::new(board, run)).collect();
    offers::take(sql, &counting.iter().collect::<Vec<_>>()).map(drop)
}

fn delete_some(sql: &Sql, ladder: i64) -> StoreResult<()> {
    for query in DELETIONS {
        if sql.execute(query, &[&ladder])? > 0 {
            break;
        }
    }
    Ok(())
}
