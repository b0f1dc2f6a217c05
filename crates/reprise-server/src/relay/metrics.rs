use prometheus::{
    IntCounter, IntCounterVec, IntGauge, Opts, Registry, Result, proto::MetricFamily,
};
use strum::IntoEnumIterator;

use super::{ending::Ending, fate::Fate, queries::usage};
use crate::{app::App, metrics::register};

pub(crate) struct RelayMetrics {
    registry: Registry,
    connections: IntGauge,
    held_bytes: IntGauge,
    deposits: IntCounterVec,
    endings: IntCounterVec,
    pub(super) logins: IntCounter,
    pub(super) taken: IntCounter,
    pub(super) expired: IntCounter,
    pub(super) refused_key_packages: IntCounter,
}

impl RelayMetrics {
    pub fn new() -> Result<Self> {
        let registry = Registry::new_custom(Some("reprise_relay".into()), None)?;
        let counter = |name, help| register(&registry, IntCounter::new(name, help)?);
        let gauge = |name, help| register(&registry, IntGauge::new(name, help)?);
        let by = |label, name, help| {
            register(&registry, IntCounterVec::new(Opts::new(name, help), &[label])?)
        };

        let deposits = by("fate", "deposits_total", "Deposits that were answered.")?;
        for fate in Fate::iter() {
            deposits.with_label_values::<&str>(&[fate.into()]);
        }
        let endings = by("reason", "closed_total", "Connections that have ended.")?;
        for ending in Ending::iter() {
            endings.with_label_values::<&str>(&[ending.into()]);
        }
        Ok(Self {
            deposits,
            endings,
            connections: gauge("connections", "Connections that are open.")?,
            held_bytes: gauge("held_bytes", "What the database holds, as the quotas count it.")?,
            logins: counter("logins_total", "Logins that were accepted.")?,
            taken: counter("taken_total", "Packets that their recipients took.")?,
            expired: counter("expired_total", "Packets that expired before they were taken.")?,
            refused_key_packages: counter(
                "refused_key_packages_total",
                "Key packages that were not their publisher's, or not valid.",
            )?,
            registry,
        })
    }

    pub(super) fn count_deposit(&self, fate: Fate) {
        self.deposits.with_label_values::<&str>(&[fate.into()]).inc();
    }

    pub(super) fn count_ending(&self, ending: Ending) {
        self.endings.with_label_values::<&str>(&[ending.into()]).inc();
    }

    pub async fn gather(&self, app: &App) -> Vec<MetricFamily> {
        self.connections.set(app.relay.seats.used() as i64);
        if let Ok(bytes) = app.store.lookup(usage::total).await {
            self.held_bytes.set(bytes);
        }
        self.registry.gather()
    }
}
