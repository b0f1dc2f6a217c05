//! Which periods are yet to be announced. How far a board has been followed is in the database, so
//! a period is found once, however many servers look and however long all of them were down.

use reprise_replay::manifest::{Board, Period};

use super::Webhook;
use crate::{
    app::App,
    boards,
    config::{Millis, instant},
    random,
    store::{Sql, StoreError, StoreResult},
};

/// A run that arrived just in time may still wait for a slot and be replayed, on any server.
const SETTLING: Millis = 60_000;

enum Step {
    /// A new webhook starts with the oldest period that is not final yet.
    Begin {
        from: Millis,
    },
    Announce {
        from: Millis,
        start: Millis,
        end: Millis,
    },
}

/// Says whether there was anything to do.
pub(super) async fn advance(app: &App, hook: &Webhook) -> StoreResult<bool> {
    let (now, sought) = (app.config.clock.now(), hook.clone());
    let Some(step) = app.store.lookup(move |sql| next_step(sql, &sought, now)).await? else {
        return Ok(false);
    };
    let id = random::id().map_err(|problem| StoreError::new(problem.detail))?;
    let hook = hook.clone();
    app.store.write(move |sql| step.take(sql, &hook, format!("msg_{id}"), now)).await.map(|()| true)
}

/// Whether the board has been followed to a period's end, so that it will not be found again.
pub(super) fn has_passed(sql: &Sql, hook: &Webhook, period: &Period) -> StoreResult<bool> {
    Ok(period.end.zip(next_from(sql, hook)?).is_some_and(|(end, from)| end <= instant(from)))
}

pub(super) fn is_settled(period: &Period, now: Millis) -> bool {
    period.is_final(instant(now - SETTLING))
}

fn next_from(sql: &Sql, hook: &Webhook) -> StoreResult<Option<Millis>> {
    let query = "SELECT next_from FROM webhooks WHERE game = $1 AND board = $2";
    sql.optional(query, &[&hook.game, &hook.board], |row| row.take())
}

fn next_step(sql: &Sql, hook: &Webhook, now: Millis) -> StoreResult<Option<Step>> {
    let Some(board) = boards::find(sql, &hook.game, &hook.board)? else { return Ok(None) };
    Ok(match next_from(sql, hook)? {
        Some(from) => settled_after(&board.definition, from, now),
        None => Some(Step::Begin { from: now - i64::from(board.definition.grace_secs) * 1_000 }),
    })
}

fn settled_after(board: &Board, from: Millis, now: Millis) -> Option<Step> {
    let period = board.period_nearest(instant(from))?;
    let (start, end) = (period.start.as_millisecond(), period.end?.as_millisecond());
    let is_due = from < end && is_settled(&period, now);
    is_due.then_some(Step::Announce { from, start, end })
}

impl Step {
    /// It does nothing if another server has taken it meanwhile.
    fn take(self, sql: &Sql, hook: &Webhook, id: String, now: Millis) -> StoreResult<()> {
        let Webhook { game, board, .. } = hook;
        match self {
            Self::Begin { from } => {
                let query = "INSERT INTO webhooks (game, board, next_from) VALUES ($1, $2, $3)
                             ON CONFLICT DO NOTHING";
                sql.run(query, &[game, board, &from])?;
            }
            Self::Announce { from, start, end } => {
                let query = "UPDATE webhooks SET next_from = $4
                             WHERE game = $1 AND board = $2 AND next_from = $3";
                if sql.execute(query, &[game, board, &from, &end])? > 0 {
                    let query = "INSERT INTO deliveries (public_id, game, board, period, due_at)
                                 VALUES ($1, $2, $3, $4, $5)";
                    sql.run(query, &[&id, game, board, &start, &now])?;
                }
            }
        }
        Ok(())
    }
}
