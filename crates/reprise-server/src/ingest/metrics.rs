use std::collections::HashSet;

use parking_lot::Mutex;
use prometheus::{IntCounterVec, Opts, Registry, Result, proto::MetricFamily};
use reprise_telemetry::{
    Name,
    wire::{QUEUE_DEPTH, SeriesData},
};

use super::{
    TelemetryApp,
    filing::{Arrival, Filed, OTHER},
};
use crate::metrics::register;

/// Over all apps. Names come from devices, and Prometheus pays for each.
const MAX_LABELLED_SERIES: usize = 500;

pub(crate) struct IngestMetrics {
    registry: Registry,
    batches: IntCounterVec,
    rows: IntCounterVec,
    bytes: IntCounterVec,
    events: IntCounterVec,
    held_back: IntCounterVec,
    labelled: Mutex<HashSet<(i64, Name, Name)>>,
}

impl IngestMetrics {
    pub fn new() -> Result<Self> {
        let registry = Registry::new_custom(Some("reprise_telemetry".into()), None)?;
        let counter = |name, help, labels: &[&str]| {
            register(&registry, IntCounterVec::new(Opts::new(name, help), labels)?)
        };
        let (by_outcome, by_series) = (["app", "outcome"], ["app", "kind", "reason"]);
        Ok(Self {
            batches: counter("batches_total", "Batches that came with a key.", &by_outcome)?,
            rows: counter("rows_total", "Rows of the batches that were taken.", &by_outcome)?,
            bytes: counter("bytes_total", "Bytes of the batches that were taken.", &["app"])?,
            events: counter("events_total", "Events that devices counted.", &by_series)?,
            held_back: counter("held_back_total", "Events that got no row.", &by_series)?,
            labelled: Mutex::default(),
            registry,
        })
    }

    pub fn gather(&self) -> Vec<MetricFamily> {
        self.registry.gather()
    }

    pub(super) fn count_invalid(&self, app: &TelemetryApp) {
        self.batches.with_label_values(&[&app.name, "invalid"]).inc();
    }

    pub(super) fn count(&self, Arrival { app, batch, bytes, .. }: &Arrival, filed: &Filed) {
        let outcome = match filed {
            Filed::New { .. } => "taken",
            Filed::Repeated => "repeated",
            Filed::OverQuota => "over_quota",
        };
        self.batches.with_label_values(&[&app.name, outcome]).inc();
        let &Filed::New { rows_kept } = filed else { return };
        self.bytes.with_label_values(&[&app.name]).inc_by(bytes.unsigned_abs());
        self.rows.with_label_values(&[&app.name, "kept"]).inc_by(rows_kept);
        self.rows.with_label_values(&[&app.name, "over_quota"]).inc_by(batch.rows() - rows_kept);

        for series in batch.series.iter().filter(|series| series.kind.as_str() != QUEUE_DEPTH) {
            let labels = self.labels(app, series);
            let held_back = series.rollups.iter().map(|rollup| rollup.held_back).sum();
            self.events.with_label_values(&labels).inc_by(series.events());
            self.held_back.with_label_values(&labels).inc_by(held_back);
        }
    }

    fn labels<'a>(&self, app: &'a TelemetryApp, series: &'a SeriesData) -> [&'a str; 3] {
        let (mut labelled, key) = (self.labelled.lock(), (app.id, series.kind, series.reason));
        if labelled.len() < MAX_LABELLED_SERIES {
            labelled.insert(key);
        }
        if labelled.contains(&key) {
            [&app.name, series.kind.as_str(), series.reason.as_str()]
        } else {
            [&app.name, OTHER, OTHER]
        }
    }
}
