//! Deletes the counts of days gone by, and the addresses' hashes with them.

use std::{convert::Infallible, time::Duration};

use super::first_day_kept;
use crate::{app::App, store::StoreResult};

const INTERVAL: Duration = Duration::from_hours(1);

const IS_DUE: &str = "SELECT EXISTS (SELECT 1 FROM address_days WHERE day < $1)";
/// Each deletes up to 5,000 rows from before `$1`. Every draw leaves a row in the last table, so while
/// anything is left, that has something too.
const DELETIONS: [&str; 3] = [
    "DELETE FROM ticket_days WHERE (player_id, day, game) IN (
         SELECT player_id, day, game FROM ticket_days WHERE day < $1 ORDER BY day LIMIT 5000)",
    "DELETE FROM address_players WHERE (player_id, day, hash) IN (
         SELECT player_id, day, hash FROM address_players WHERE day < $1 ORDER BY day LIMIT 5000)",
    "DELETE FROM address_days WHERE (day, hash) IN (
         SELECT day, hash FROM address_days WHERE day < $1 ORDER BY day LIMIT 5000)",
];

pub(crate) async fn sweep_forever(app: &App) -> Infallible {
    loop {
        if let Err(error) = sweep(app).await {
            tracing::error!(%error, "cannot delete the old counts of addresses and tickets");
        }
        tokio::time::sleep(INTERVAL).await;
    }
}

async fn sweep(app: &App) -> StoreResult<()> {
    let before = first_day_kept(app.config.clock.now());
    if app.store.lookup(move |sql| sql.value::<bool>(IS_DUE, &[&before])).await? {
        for query in DELETIONS {
            while app.store.write(move |sql| sql.execute(query, &[&before])).await? > 0 {}
        }
    }
    Ok(())
}
