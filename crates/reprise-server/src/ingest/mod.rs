//! Telemetry: apps upload batches with a key that can do nothing else, and the operator reads totals.

mod apps;
mod filing;
mod metrics;
mod report;
mod report_routes;
mod sweep;
mod upload_route;

use tokio::sync::Semaphore;

pub use apps::{AppQuota, TelemetryApp, TelemetryApps, TelemetryError};
pub(crate) use metrics::IngestMetrics;
pub(crate) use sweep::sweep_forever;

use crate::{Config, app::Routes, config::Millis};

const HOUR: Millis = 3_600_000;
const DAY: Millis = 24 * HOUR;
/// Decoded, a batch takes up to a megabyte.
const MAX_DECODED: usize = 32;

/// Batches wait here, still compressed, for their turn to be decoded and stored.
pub(crate) struct Ingest {
    turns: Semaphore,
}

impl Default for Ingest {
    fn default() -> Self {
        Self { turns: Semaphore::new(MAX_DECODED) }
    }
}

fn retention(config: &Config) -> Millis {
    Millis::from(config.telemetry_days.get()) * DAY
}

pub(crate) fn routes() -> Routes {
    upload_route::routes().merge(report_routes::routes())
}

/// The start of the hour or day that holds an instant.
fn floor(instant: Millis, span: Millis) -> Millis {
    instant - instant.rem_euclid(span)
}
