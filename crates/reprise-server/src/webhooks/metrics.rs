use prometheus::{IntCounter, IntGauge, Registry, Result, proto::MetricFamily};

use crate::{app::App, metrics::register};

pub(crate) struct WebhookMetrics {
    registry: Registry,
    waiting: IntGauge,
    pub(super) taken: IntCounter,
    pub(super) failures: IntCounter,
}

impl WebhookMetrics {
    pub fn new() -> Result<Self> {
        let registry = Registry::new_custom(Some("reprise_webhook".into()), None)?;
        let counter = |name, help| register(&registry, IntCounter::new(name, help)?);
        let waiting = IntGauge::new("waiting", "Final periods that no receiver has taken yet.")?;
        Ok(Self {
            waiting: register(&registry, waiting)?,
            taken: counter("taken_total", "Standings that a receiver answered with a 2xx.")?,
            failures: counter("failures_total", "Tries that had another answer, or none.")?,
            registry,
        })
    }

    pub async fn gather(&self, app: &App) -> Vec<MetricFamily> {
        // Nothing sends what is left of a webhook that is no longer set.
        let hooks = app.config.webhooks.clone();
        let query = "SELECT count(*) FROM deliveries WHERE game = $1 AND board = $2";
        let count = app.store.scan(move |sql| {
            hooks.iter().map(|hook| sql.value::<i64>(query, &[&hook.game, &hook.board])).sum()
        });
        if let Ok(waiting) = count.await {
            self.waiting.set(waiting);
        }
        self.registry.gather()
    }
}
