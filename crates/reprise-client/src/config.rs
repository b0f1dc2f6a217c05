use std::{
    fmt,
    sync::Arc,
    time::{SystemTime, UNIX_EPOCH},
};

use sha2::{Digest, Sha256};

use crate::{Delivery, PeerId, Timestamp};

/// How a client behaves.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Config {
    /// Who this client says that it is.
    pub me: PeerId,
    /// The engine's caps and waits.
    pub delivery: Delivery,
    /// The most bytes that [`Client::open`](crate::Client::open) lets the database grow to. Files
    /// are outside it, under the caps in `delivery`.
    pub quota: Option<u64>,
    /// What lifetimes and retries are measured by.
    pub clock: Clock,
    /// The engine's seed, which must differ from one start to the next. `None` draws one.
    pub seed: Option<u64>,
}

impl Config {
    /// The defaults, for a client that is known as `me`.
    pub fn new(me: PeerId) -> Self {
        Self { me, delivery: Delivery::default(), quota: None, clock: Clock::system(), seed: None }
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

    pub(crate) fn now(&self) -> Timestamp {
        self.0()
    }
}

impl fmt::Debug for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Clock").field(&self.now()).finish()
    }
}

/// The id that a name stands for, on every device: its SHA-256. It proves nothing, since anyone can
/// use any name.
pub fn peer_named(name: &str) -> PeerId {
    PeerId::from_bytes(Sha256::digest(name).into())
}
