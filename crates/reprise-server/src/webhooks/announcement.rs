//! What a receiver is told of one period.

use jiff::Timestamp;
use reprise_protocol::Level;
use serde_json::json;

use super::{Webhook, schedule};
use crate::{
    boards::{self, Cursor, Standings, StoredBoard},
    store::{Sql, StoreResult},
};

const FORMAT: u32 = 1;
/// Any prize list, in a body that every framework takes.
const MAX_ENTRIES: u32 = 100;

pub(super) enum Announcement {
    Ready(String),
    /// The board is missing or being filled, its grace was lengthened, or the period has runs to
    /// be reviewed.
    NotYet,
    /// The board was changed, and has no period with this start, or one that will be found anew.
    Void,
}

impl Announcement {
    pub fn of(sql: &Sql, hook: &Webhook, start: Timestamp, now: Timestamp) -> StoreResult<Self> {
        let board = board_of(sql, hook, start)?;
        let Some(board) = board.filter(|board| !board.is_filling()) else {
            return Ok(Self::NotYet);
        };
        let period = board.definition.period_at(start);
        let Some(period) = period.filter(|it| it.start == start) else { return Ok(Self::Void) };
        if !schedule::has_passed(sql, hook, &period)? {
            return Ok(Self::Void);
        }
        if !schedule::is_settled(&period, now.as_millisecond()) {
            return Ok(Self::NotYet);
        }
        let held_runs = boards::held_runs(sql, &board, &period)?;
        let waited_from = now.checked_sub(hook.review_wait).unwrap_or(Timestamp::MIN);
        if held_runs > 0 && !period.is_final(waited_from) {
            return Ok(Self::NotYet);
        }

        let Standings { entries, next, total, .. } = boards::standings(
            sql,
            &board,
            &period,
            Level::Offline,
            &Cursor::default(),
            MAX_ENTRIES,
        )?;
        let body = json!({
            "type": "board.period.final",
            "format": FORMAT,
            "timestamp": period.final_at,
            "data": {
                "game": hook.game, "board": hook.board, "season": board.season_number(),
                "period": period, "total": total, "held_runs": held_runs,
                "entries": entries, "next": next,
            },
        });
        Ok(Self::Ready(body.to_string()))
    }
}

/// A season that began after a period's end has none of that period's runs.
fn board_of(sql: &Sql, hook: &Webhook, start: Timestamp) -> StoreResult<Option<StoredBoard>> {
    let Webhook { game, board: name, .. } = hook;
    let current = boards::find(sql, game, name)?;
    let end_on = |board: &StoredBoard| board.definition.period_at(start)?.end;
    let Some(end) = current.as_ref().and_then(end_on) else { return Ok(current) };
    let earlier = boards::superseded(sql, game, name, end.as_millisecond())?;
    Ok(earlier.filter(|board| end_on(board) == Some(end)).or(current))
}
