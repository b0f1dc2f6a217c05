//! Deletes what is too old, in transactions short enough not to hold up a run.

use std::{convert::Infallible, time::Duration};

use super::{DAY, retention};
use crate::{
    app::App,
    config::Millis,
    store::{Store, StoreResult},
};

const INTERVAL: Duration = Duration::from_hours(1);
/// A device that lost its answer may send the batch again after a year in a drawer.
pub(super) const MEMORY: Millis = 400 * DAY;

/// Each deletes up to 5,000 records from before `$1`.
const COUNTS_AND_ROWS: [&str; 3] = [
    "DELETE FROM telemetry_rows WHERE id IN (
         SELECT id FROM telemetry_rows
         WHERE series_id IN (SELECT id FROM telemetry_series) AND at < $1 LIMIT 5000)",
    "DELETE FROM telemetry_latency WHERE (series_id, hour, bin) IN (
         SELECT series_id, hour, bin FROM telemetry_latency
         WHERE series_id IN (SELECT id FROM telemetry_series) AND hour < $1 LIMIT 5000)",
    "DELETE FROM telemetry_totals WHERE (series_id, hour) IN (
         SELECT series_id, hour FROM telemetry_totals
         WHERE series_id IN (SELECT id FROM telemetry_series) AND hour < $1 LIMIT 5000)",
];
const BATCHES_AND_METER: [&str; 2] = [
    "DELETE FROM telemetry_batches WHERE (app_id, id) IN (
         SELECT app_id, id FROM telemetry_batches WHERE day < $1 LIMIT 5000)",
    "DELETE FROM telemetry_meter WHERE day < $1",
];
const UNUSED_SERIES: &str = "DELETE FROM telemetry_series AS s
    WHERE NOT EXISTS (SELECT 1 FROM telemetry_totals WHERE series_id = s.id)";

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
    let in_use = "SELECT count(*) > 0 FROM telemetry_apps";
    if !store.lookup(move |sql| sql.value::<bool>(in_use, &[])).await? {
        return Ok(());
    }
    delete(store, &BATCHES_AND_METER, now - MEMORY).await?;
    delete(store, &COUNTS_AND_ROWS, now - retention(&app.config)).await?;
    store.write(|sql| sql.execute(UNUSED_SERIES, &[])).await.map(drop)
}

async fn delete(store: &Store, queries: &[&'static str], before: Millis) -> StoreResult<()> {
    for &query in queries {
        while store.write(move |sql| sql.execute(query, &[&before])).await? > 0 {}
    }
    Ok(())
}
