//! Emptying a period of a board, for good.

use std::ops::Range;

use reprise_replay::manifest::Period;

use super::StoredBoard;
use crate::{
    config::Millis,
    runs::{self, AcceptedRun, RunId},
    store::{Sql, StoreResult},
};

/// Takes every run that is stored by now off one period of a board. Later runs count as ever, and
/// other boards keep theirs. It takes no time, since the entries are deleted afterwards, in steps.
pub(crate) fn wipe(
    sql: &Sql,
    board: &StoredBoard,
    period: &Period,
    now: Millis,
) -> StoreResult<()> {
    let start = period.start.as_millisecond();
    let end = period.end.map_or(Millis::MAX, |end| end.as_millisecond());
    sql.run(
        "INSERT INTO wipes (game, board, issued_from, issued_until, runs_until, wiped_at, season)
         VALUES ($1, $2, $3, $4, $5, $6, $7)",
        &[&board.game, &board.name, &start, &end, &runs::next_id(sql)?.0, &now, &board.season.0],
    )?;
    let query = "UPDATE ladders SET board_id = NULL WHERE board_id = $1 AND period = $2";
    sql.run(query, &[&board.id, &start])
}

/// A board's wipes. None covers a run that has just arrived.
pub(super) struct Wipes(Vec<Wipe>);

struct Wipe {
    issued: Range<Millis>,
    runs_until: RunId,
}

impl Wipes {
    pub fn of(sql: &Sql, board: &StoredBoard) -> StoreResult<Self> {
        sql.all(
            "SELECT issued_from, issued_until, runs_until FROM wipes
             WHERE game = $1 AND board = $2 AND season = $3",
            &[&board.game, &board.name, &board.season.0],
            |row| Ok(Wipe { issued: row.take()?..row.take()?, runs_until: RunId(row.take()?) }),
        )
        .map(Self)
    }

    pub fn cover(&self, run: &AcceptedRun) -> bool {
        self.0.iter().any(|wipe| run.id < wipe.runs_until && wipe.issued.contains(&run.issued_at))
    }
}
