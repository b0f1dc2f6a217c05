use axum::{Router, http::header, response::IntoResponse, routing::get};
use prometheus::{
    Histogram, HistogramOpts, IntCounter, IntCounterVec, IntGauge, Opts, Registry, Result,
    TEXT_FORMAT, TextEncoder, core::Collector, exponential_buckets,
};
use std::sync::Arc;

use crate::{
    app::{App, AppState},
    carried::CarriedMetrics,
    http::{Code, HttpMetrics},
    ingest::IngestMetrics,
    relay::RelayMetrics,
    retention::RetentionMetrics,
    webhooks::WebhookMetrics,
};

/// The contract's table, from `invalid_input` down.
const REJECTIONS: [Code; 13] = [
    Code::InvalidInput,
    Code::TicketSpent,
    Code::TicketExpired,
    Code::TooFast,
    Code::Busy,
    Code::InvalidEncoding,
    Code::HashMismatch,
    Code::Trapped,
    Code::OutOfFuel,
    Code::FramesAfterEnd,
    Code::ResultMismatch,
    Code::TimedOut,
    Code::WorkerFailed,
];

pub(crate) struct Metrics {
    registry: Registry,
    rejections: IntCounterVec,
    slots: IntGauge,
    slots_in_use: IntGauge,
    waiting: IntGauge,
    body_bytes: IntGauge,
    pub accepted: IntCounter,
    pub compilations: IntCounter,
    pub verification_seconds: Histogram,
    pub frames: Histogram,
    pub fuel: Histogram,
    pub http: HttpMetrics,
    pub retention: RetentionMetrics,
    pub relay: RelayMetrics,
    pub carried: CarriedMetrics,
    pub ingest: IngestMetrics,
    pub webhooks: WebhookMetrics,
}

impl Metrics {
    pub fn new() -> Result<Self> {
        let registry = Registry::new_custom(Some("reprise_replay".into()), None)?;
        let counter = |name, help| register(&registry, IntCounter::new(name, help)?);
        let gauge = |name, help| register(&registry, IntGauge::new(name, help)?);
        let histogram = |name, help, lowest, count| {
            let buckets = exponential_buckets(lowest, 4.0, count)?;
            let options = HistogramOpts::new(name, help).buckets(buckets);
            register(&registry, Histogram::with_opts(options)?)
        };

        let options = Opts::new("rejections_total", "Submissions that were not accepted.");
        let rejections = register(&registry, IntCounterVec::new(options, &["reason"])?)?;
        for code in REJECTIONS {
            rejections.with_label_values(&[code.as_str()]);
        }
        Ok(Self {
            rejections,
            slots: gauge("slots", "Replays that can run at a time.")?,
            slots_in_use: gauge("slots_in_use", "Replays that are running.")?,
            waiting: gauge("waiting", "Runs that are waiting for a slot.")?,
            body_bytes: gauge("body_bytes", "Bytes of submitted runs held in memory.")?,
            accepted: counter("accepted_total", "Runs that were verified and stored.")?,
            compilations: counter("compilations_total", "Game versions that were compiled.")?,
            verification_seconds: histogram("verification_seconds", "A worker's time.", 2.5e-4, 9)?,
            frames: histogram("frames", "Frames of each accepted run.", 64.0, 9)?,
            fuel: histogram("fuel", "Fuel used by each accepted run.", 1e5, 10)?,
            http: HttpMetrics::new()?,
            retention: RetentionMetrics::new()?,
            relay: RelayMetrics::new()?,
            carried: CarriedMetrics::new()?,
            ingest: IngestMetrics::new()?,
            webhooks: WebhookMetrics::new()?,
            registry,
        })
    }

    /// Counts the answer to a submission, if the contract counts that code.
    pub fn reject(&self, code: Code) {
        if REJECTIONS.contains(&code) {
            self.rejections.with_label_values(&[code.as_str()]).inc();
        }
    }
}

pub(crate) fn register<C: Collector + Clone + 'static>(
    registry: &Registry,
    collector: C,
) -> Result<C> {
    registry.register(Box::new(collector.clone()))?;
    Ok(collector)
}

pub(crate) fn router(app: Arc<App>) -> Router {
    Router::new().route("/metrics", get(render)).with_state(app)
}

async fn render(app: AppState) -> impl IntoResponse {
    let metrics = &app.metrics;
    metrics.slots.set(app.config.replay_slots.get().into());
    metrics.slots_in_use.set(app.slots.in_use() as i64);
    metrics.waiting.set(app.slots.waiting() as i64);
    metrics.body_bytes.set(app.body_bytes.used() as i64);
    let mut families = metrics.registry.gather();
    families.extend(metrics.http.gather(&app).await);
    families.extend(metrics.retention.gather());
    families.extend(metrics.relay.gather(&app).await);
    families.extend(metrics.carried.gather(&app).await);
    families.extend(metrics.ingest.gather());
    families.extend(app.hasher.gather());
    families.extend(metrics.webhooks.gather(&app).await);
    let text = TextEncoder.encode_to_string(&families);
    ([(header::CONTENT_TYPE, TEXT_FORMAT)], text.unwrap_or_default())
}
