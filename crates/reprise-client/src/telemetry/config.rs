use std::{fmt, sync::Arc};

use super::{Answer, Limits, Schema};
use crate::Clock;

/// What is reported, and where to.
#[derive(Clone)]
#[non_exhaustive]
pub struct Config {
    /// The app's own events and queues.
    pub schema: Schema,
    /// The way to the server.
    pub uplink: Arc<dyn Uplink>,
    /// The store's size and the daily budget.
    pub limits: Limits,
    /// What events are stamped and buckets are filled by.
    pub clock: Clock,
}

/// Carries a batch to the server. [`Ingest`](super::Ingest) does it over HTTP.
pub trait Uplink: Send + Sync {
    /// Makes one attempt, of bounded length.
    fn post(&self, batch: &[u8]) -> Answer;
}

impl<F: Fn(&[u8]) -> Answer + Send + Sync> Uplink for F {
    fn post(&self, batch: &[u8]) -> Answer {
        self(batch)
    }
}

impl Config {
    /// The default limits, and the time of day.
    pub fn new(schema: Schema, uplink: impl Uplink + 'static) -> Self {
        Self { schema, uplink: Arc::new(uplink), limits: Limits::default(), clock: quick_clock() }
    }
}

impl fmt::Debug for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Config").field("limits", &self.limits).finish_non_exhaustive()
    }
}

/// It is a few milliseconds behind. Reading the exact one would be most of an event's cost.
#[cfg(any(target_os = "android", target_os = "linux"))]
fn quick_clock() -> Clock {
    use rustix::time::{ClockId, clock_gettime};

    Clock::new(|| {
        let now = clock_gettime(ClockId::RealtimeCoarse);
        let seconds = u64::try_from(now.tv_sec).unwrap_or(0);
        crate::Timestamp(seconds * 1_000 + now.tv_nsec as u64 / 1_000_000)
    })
}

#[cfg(not(any(target_os = "android", target_os = "linux")))]
fn quick_clock() -> Clock {
    Clock::system()
}
