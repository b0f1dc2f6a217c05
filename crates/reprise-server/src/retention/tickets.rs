//! Deleting tickets. A run goes with its ticket, so a ticket never takes a second one.

use prometheus::IntCounter;

use super::ROWS;
use crate::{
    app::App,
    config::Millis,
    store::{Sql, StoreResult},
};

const UNPLAYED: &str =
    "SELECT id FROM tickets WHERE NOT spent AND expires_at < $1 ORDER BY expires_at LIMIT $2";
const TAPELESS: &str = "SELECT ticket_id FROM runs WHERE tape IS NULL AND received_at < $1
                        ORDER BY received_at LIMIT $2";

/// Deletes some that expired `before` then, and says whether there were any.
pub(super) async fn delete_unplayed(app: &App, before: Millis) -> StoreResult<bool> {
    delete_some(app, UNPLAYED, before, &app.metrics.retention.tickets).await
}

/// Likewise for those whose runs arrived `before` then, and were rejected or have lost their tapes.
pub(super) async fn delete_tapeless(app: &App, before: Millis) -> StoreResult<bool> {
    delete_some(app, TAPELESS, before, &app.metrics.retention.verdicts).await
}

async fn delete_some(
    app: &App,
    query: &'static str,
    before: Millis,
    counter: &IntCounter,
) -> StoreResult<bool> {
    let due = move |sql: &Sql, most: u32| sql.all(query, &[&before, &most], |row| row.take());
    if app.store.lookup(move |sql| due(sql, 1)).await?.is_empty() {
        return Ok(false);
    }
    let deleted = app.store.write(move |sql| {
        due(sql, ROWS)?.into_iter().map(|id| delete(sql, id)).sum::<StoreResult<usize>>()
    });
    counter.inc_by(deleted.await? as u64);
    Ok(true)
}

fn delete(sql: &Sql, ticket: i64) -> StoreResult<usize> {
    sql.execute(
        "INSERT INTO past_attempts (player_id, round_id, attempt)
         SELECT player_id, round_id, attempt FROM tickets WHERE id = $1 AND round_id IS NOT NULL
         ON CONFLICT (player_id, round_id) DO UPDATE SET attempt = excluded.attempt
         WHERE past_attempts.attempt < excluded.attempt",
        &[&ticket],
    )?;
    sql.execute("DELETE FROM tickets WHERE id = $1", &[&ticket])
}
