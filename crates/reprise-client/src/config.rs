use std::{
    fmt,
    sync::Arc,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use crate::{Carry, Delivery, Identity, Timestamp, telemetry::Telemetry};

/// How a client behaves.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Config {
    /// Who the client is, if the app keeps that itself; it must then give the same at every open.
    /// With `None`, an identity is made at the first open and kept in the store.
    pub identity: Option<Identity>,
    /// The engine's caps and waits.
    pub delivery: Delivery,
    /// Whether it carries packets for the devices that it meets, and how many. Off by default.
    pub carry: Option<Carry>,
    /// How long a conversation or a group keeps its keys. The next message after that changes them.
    pub key_update: Duration,
    /// The most bytes that [`Client::open`](crate::Client::open) lets the database grow to. Files
    /// are outside it, under the caps in `delivery`.
    pub quota: Option<u64>,
    /// What lifetimes and retries are measured by. Peers check key packages against their own, so
    /// it must be the time of day.
    pub clock: Clock,
    /// Where it reports [its events](crate::Client::telemetry_schema), if anywhere.
    pub telemetry: Option<Telemetry>,
}

impl Default for Config {
    fn default() -> Self {
        let reprise_node::Config { delivery, carry, key_update, .. } = Default::default();
        Self {
            identity: None,
            delivery,
            carry,
            key_update,
            quota: None,
            clock: Clock::system(),
            telemetry: None,
        }
    }
}

impl Config {
    pub(crate) fn for_node(&self) -> reprise_node::Config {
        let Self { delivery, carry, key_update, .. } = self.clone();
        reprise_node::Config { delivery, carry, key_update, ..Default::default() }
    }
}

/// Tells the time.
#[derive(Clone)]
pub struct Clock(Arc<dyn Fn() -> Timestamp + Send + Sync>);

impl Clock {
    /// The time of day.
    pub fn system() -> Self {
        Self::new(|| {
            let since_epoch = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
            Timestamp(since_epoch.as_millis().try_into().unwrap_or(u64::MAX))
        })
    }

    /// Any other. A client that is asleep notices a jump at its next call, whichever that is.
    pub fn new(now: impl Fn() -> Timestamp + Send + Sync + 'static) -> Self {
        Self(Arc::new(now))
    }

    #[inline]
    pub(crate) fn now(&self) -> Timestamp {
        self.0()
    }
}

impl fmt::Debug for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Clock").field(&self.now()).finish()
    }
}
