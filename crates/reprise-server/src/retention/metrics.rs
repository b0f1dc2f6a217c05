use prometheus::{IntCounter, IntCounterVec, Opts, Registry, Result, proto::MetricFamily};

use crate::metrics::register;

pub(crate) struct RetentionMetrics {
    registry: Registry,
    pub(super) sweeps: IntCounter,
    pub(super) failures: IntCounter,
    pub(super) tickets: IntCounter,
    pub(super) tapes: IntCounter,
    pub(super) verdicts: IntCounter,
}

impl RetentionMetrics {
    pub fn new() -> Result<Self> {
        let registry = Registry::new_custom(Some("reprise_retention".into()), None)?;
        let counter = |name, help| register(&registry, IntCounter::new(name, help)?);
        let options = Opts::new("deleted_total", "What this server has deleted for its age.");
        let deleted = register(&registry, IntCounterVec::new(options, &["what"])?)?;
        Ok(Self {
            sweeps: counter("sweeps_total", "Sweeps that left nothing to delete.")?,
            failures: counter("failures_total", "Sweeps that the database's failure cut short.")?,
            tickets: deleted.with_label_values(&["ticket"]),
            tapes: deleted.with_label_values(&["tape"]),
            verdicts: deleted.with_label_values(&["verdict"]),
            registry,
        })
    }

    pub fn gather(&self) -> Vec<MetricFamily> {
        self.registry.gather()
    }
}
