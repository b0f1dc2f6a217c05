mod client;
mod host;
mod http;

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::SeqCst},
    },
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use reprise_client::{
    Clock, Timestamp,
    telemetry::{Answer, Config, Schema, Uplink},
};
use reprise_telemetry::wire::Batch;

const HOUR: u64 = 3_600_000;

/// An ingest that notes every batch, and a clock that moves when it is told to.
#[derive(Clone, Default)]
struct World {
    batches: Arc<Mutex<Vec<Batch>>>,
    offline: Arc<Mutex<bool>>,
    now: Arc<AtomicU64>,
}

impl World {
    fn config(&self) -> Config {
        self.config_with(self.clone())
    }

    fn config_with(&self, uplink: impl Uplink + 'static) -> Config {
        let (mut schema, now) = (Schema::new(), self.now.clone());
        schema.count("saves_failed", &["disk_full", "denied"]).unwrap();
        let mut config = Config::new(schema, uplink);
        config.clock = Clock::new(move || Timestamp(now.load(SeqCst)));
        config
    }

    fn wait(&self, millis: u64) {
        self.now.fetch_add(millis, SeqCst);
    }

    fn sum(&self, kind: &str) -> u64 {
        self.batches.lock().iter().map(|batch| batch.sum(kind)).sum()
    }
}

impl Uplink for World {
    fn post(&self, batch: &[u8]) -> Answer {
        if *self.offline.lock() {
            return Answer::Lost;
        }
        self.batches.lock().push(Batch::decode(batch).unwrap());
        Answer::status(204)
    }
}

/// Waits for something that is certain to happen.
fn until(mut happened: impl FnMut() -> bool) {
    let start = Instant::now();
    while !happened() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}
