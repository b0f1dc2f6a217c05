use axum::response::Response;
use prometheus::{
    IntCounter, IntCounterVec, IntGauge, Opts, Registry, Result, proto::MetricFamily,
};

use crate::{app::App, metrics::register};

/// Marks the answer to a request that the database failed.
#[derive(Clone, Copy)]
pub(super) struct StoreFailed;

/// How requests end, whatever their route.
pub(crate) struct HttpMetrics {
    registry: Registry,
    served: IntCounter,
    refused: IntCounter,
    limited: IntCounter,
    failed: IntCounter,
    store_failures: IntCounter,
    store_up: IntGauge,
}

impl HttpMetrics {
    pub fn new() -> Result<Self> {
        let registry = Registry::new_custom(Some("reprise".into()), None)?;
        let options = Opts::new("http_responses_total", "Requests that were answered.");
        let responses = register(&registry, IntCounterVec::new(options, &["outcome"])?)?;
        let failures =
            IntCounter::new("store_failures_total", "Requests that the database failed.")?;
        let up = IntGauge::new("store_up", "Whether the database could be read for this scrape.")?;
        Ok(Self {
            served: responses.with_label_values(&["served"]),
            refused: responses.with_label_values(&["refused"]),
            limited: responses.with_label_values(&["limited"]),
            failed: responses.with_label_values(&["failed"]),
            store_failures: register(&registry, failures)?,
            store_up: register(&registry, up)?,
            registry,
        })
    }

    pub(super) fn count(&self, response: &Response) {
        match response.status().as_u16() {
            ..400 => self.served.inc(),
            429 => self.limited.inc(),
            400..429 | 430..500 => self.refused.inc(),
            500.. => self.failed.inc(),
        }
        if response.extensions().get::<StoreFailed>().is_some() {
            self.store_failures.inc();
        }
    }

    pub async fn gather(&self, app: &App) -> Vec<MetricFamily> {
        let read = app.store.lookup(|sql| sql.value::<i64>("SELECT count(*) FROM games", &[]));
        self.store_up.set(read.await.is_ok().into());
        self.registry.gather()
    }
}
