use prometheus::{
    IntCounter, IntCounterVec, IntGauge, Opts, Registry, Result, proto::MetricFamily,
};
use strum::IntoEnumIterator;

use super::{
    intake::{Fate, Way},
    judging::Outcome,
    queries::{queue, usage},
};
use crate::{app::App, metrics::register};

pub(crate) struct CarriedMetrics {
    registry: Registry,
    waiting: IntGauge,
    held_bytes: IntGauge,
    packets: IntCounterVec,
    runs: IntCounterVec,
    pub(super) meetings: IntCounter,
    pub(super) replies: IntCounter,
    pub(super) races: IntCounter,
    pub(super) forgotten: IntCounter,
}

impl CarriedMetrics {
    pub fn new() -> Result<Self> {
        let registry = Registry::new_custom(Some("reprise_carried".into()), None)?;
        let counter = |name, help| register(&registry, IntCounter::new(name, help)?);
        let by = |labels: &[&str], name, help| {
            register(&registry, IntCounterVec::new(Opts::new(name, help), labels)?)
        };

        let packets = by(&["way", "fate"], "packets_total", "Packets that came for the server.")?;
        for (way, fate) in Way::iter().flat_map(|way| Fate::iter().map(move |fate| (way, fate))) {
            packets.with_label_values::<&str>(&[way.into(), fate.into()]);
        }
        let runs = by(&["outcome"], "runs_total", "Tries at judging a sealed message.")?;
        for outcome in Outcome::iter() {
            runs.with_label_values::<&str>(&[outcome.into()]);
        }
        let waiting = IntGauge::new("waiting", "Sealed messages that have no answer yet.")?;
        let held_bytes = IntGauge::new("held_bytes", "What is kept, as its bound counts it.")?;
        Ok(Self {
            packets,
            runs,
            waiting: register(&registry, waiting)?,
            held_bytes: register(&registry, held_bytes)?,
            forgotten: counter("forgotten_total", "Devices that were forgotten to make room.")?,
            meetings: counter("meetings_total", "Devices that connected as neighbours.")?,
            replies: counter("replies_total", "Replies that were handed to a neighbour.")?,
            races: counter("races_total", "Changes to a device that another server got ahead of.")?,
            registry,
        })
    }

    pub(super) fn count_packet(&self, way: Way, fate: Fate) {
        self.packets.with_label_values::<&str>(&[way.into(), fate.into()]).inc();
    }

    pub(super) fn count_run(&self, outcome: Outcome) {
        self.runs.with_label_values::<&str>(&[outcome.into()]).inc();
    }

    pub async fn gather(&self, app: &App) -> Vec<MetricFamily> {
        if let Ok(length) = app.store.scan(queue::length).await {
            self.waiting.set(length);
        }
        if let Ok(bytes) = app.store.lookup(usage::total).await {
            self.held_bytes.set(bytes);
        }
        self.registry.gather()
    }
}
