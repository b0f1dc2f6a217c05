//! Deletes what is too old, in transactions short enough not to hold up a run.

use std::{convert::Infallible, time::Duration};

use super::{DAY, retention};
use crate::{
    app::App,
    config::Millis,
    store::{Sql, Store, StoreResult},
};

const INTERVAL: Duration = Duration::from_hours(1);
/// A device that lost its answer may send the batch again after a year in a drawer.
pub(super) const MEMORY: Millis = 400 * DAY;

/// Each deletes up to 5,000 records of the series `$1` from before `$2`.
const OF_SERIES: [&str; 3] = [
    "DELETE FROM telemetry_rows WHERE id IN (
         SELECT id FROM telemetry_rows WHERE series_id = $1 AND at < $2 LIMIT 5000)",
    "DELETE FROM telemetry_latency WHERE series_id = $1 AND (hour, bin) IN (
         SELECT hour, bin FROM telemetry_latency WHERE series_id = $1 AND hour < $2 LIMIT 5000)",
    "DELETE FROM telemetry_totals WHERE series_id = $1 AND hour IN (
         SELECT hour FROM telemetry_totals WHERE series_id = $1 AND hour < $2 LIMIT 5000)",
];
/// Likewise, of the app `$1`.
const OF_APP: [&str; 2] = [
    "DELETE FROM telemetry_batches WHERE app_id = $1 AND id IN (
         SELECT id FROM telemetry_batches WHERE app_id = $1 AND day < $2 LIMIT 5000)",
    "DELETE FROM telemetry_meter WHERE app_id = $1 AND day < $2",
];
const UNUSED_SERIES: &str = "DELETE FROM telemetry_series AS s
    WHERE app_id = $1 AND NOT EXISTS (SELECT 1 FROM telemetry_totals WHERE series_id = s.id)";

pub(crate) async fn sweep_forever(app: &App) -> Infallible {
    loop {
        if let Err(error) = sweep(app).await {
            tracing::error!(%error, "cannot delete old telemetry");
        }
        tokio::time::sleep(INTERVAL).await;
    }
}

async fn sweep(app: &App) -> StoreResult<()> {
    let (store, now) = (&app.store, app.config.clock.now());
    let apps = |sql: &Sql| sql.all("SELECT id FROM telemetry_apps", &[], |row| row.take());
    for id in store.lookup(apps).await? {
        forget(store, id, now - MEMORY, now - retention(&app.config)).await?;
    }
    Ok(())
}

/// Deletes an app's batches from before one instant, and its counts from before another.
pub(super) async fn forget(
    store: &Store,
    app: i64,
    batches: Millis,
    counts: Millis,
) -> StoreResult<()> {
    delete(store, &OF_APP, app, batches).await?;
    let query = "SELECT id FROM telemetry_series WHERE app_id = $1";
    for series in store.lookup(move |sql| sql.all(query, &[&app], |row| row.take())).await? {
        delete(store, &OF_SERIES, series, counts).await?;
    }
    store.write(move |sql| sql.run(UNUSED_SERIES, &[&app])).await
}

async fn delete(
    store: &Store,
    queries: &[&'static str],
    id: i64,
    before: Millis,
) -> StoreResult<()> {
    for &query in queries {
        while store.write(move |sql| sql.execute(query, &[&id, &before])).await? > 0 {}
    }
    Ok(())
}
