//! Deletes the tickets, tapes and verdicts that nothing needs any more.
//!
//! Each step is a short transaction that checks again what it deletes, and all that is left to do
//! is in the database. So any number of servers may sweep at once, and any may die in mid-sweep.

mod config;
mod metrics;
mod tapes;
mod tickets;

use std::convert::Infallible;

pub use config::RetentionConfig;
pub(crate) use metrics::RetentionMetrics;

use crate::{app::App, store::StoreResult};

/// For each transaction, so that other writers get their turn.
const ROWS: u32 = 128;

pub(crate) async fn sweep_forever(app: &App) -> Infallible {
    loop {
        tokio::time::sleep(app.config.retention.sweep_interval).await;
        match sweep(app).await {
            Ok(()) => app.metrics.retention.sweeps.inc(),
            Err(error) => {
                app.metrics.retention.failures.inc();
                tracing::error!(%error, "cannot delete old tickets, tapes or verdicts");
            }
        }
    }
}

/// The three take turns, so that a backlog of one does not hold up the others.
async fn sweep(app: &App) -> StoreResult<()> {
    let (config, now) = (app.config.retention, app.config.clock.now());
    let [tickets_before, tapes_before, verdicts_before] =
        [config.ticket_days, config.tape_days, config.verdict_days]
            .map(|days| days.map(|days| now - config::millis(days)));
    loop {
        let mut went_on = false;
        if let Some(before) = tickets_before {
            went_on |= tickets::delete_unplayed(app, before).await?;
        }
        if let Some(before) = tapes_before {
            went_on |= tapes::step(app, before).await?;
        }
        if let Some(before) = verdicts_before {
            went_on |= tickets::delete_tapeless(app, before).await?;
        }
        if !went_on {
            return Ok(());
        }
    }
}
