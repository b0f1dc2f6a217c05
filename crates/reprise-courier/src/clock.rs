//! The engine's own time, which follows the host's clock forwards and never backwards.
//!
//! A clock that is set back therefore stalls no retry, and putting it right again is not taken for
//! time passing. Any other step forward cannot be told from time passing: messages expire, each
//! with its event.

use core::time::Duration;

use serde::{Deserialize, Serialize};

/// What the host's clock says: milliseconds from any origin that outlasts a restart, such as the
/// Unix epoch. The courier never sends it, so peers need not agree on it.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Timestamp(pub u64);

impl Timestamp {
    /// That much later.
    pub fn after(self, wait: Duration) -> Self {
        Instant::from(self).after(wait).into()
    }

    /// Zero if `earlier` is not.
    pub fn since(self, earlier: Self) -> Duration {
        Instant::from(self).since(earlier.into())
    }
}

/// Milliseconds of the engine's own time.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Instant(u64);

impl Instant {
    pub fn after(self, wait: Duration) -> Self {
        let millis =
            wait.as_secs().saturating_mul(1_000).saturating_add(wait.subsec_millis().into());
        Self(self.0.saturating_add(millis))
    }

    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(self.0.saturating_sub(earlier.0))
    }
}

impl From<Instant> for Timestamp {
    fn from(Instant(millis): Instant) -> Self {
        Self(millis)
    }
}

impl From<Timestamp> for Instant {
    fn from(Timestamp(millis): Timestamp) -> Self {
        Self(millis)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Clock {
    now: Instant,
    /// How far the host's clock has been set back, and not put right.
    set_back: u64,
}

impl Clock {
    pub fn now(&self) -> Instant {
        self.now
    }

    pub fn tell(&mut self, host: Timestamp) {
        let step = host.0.saturating_add(self.set_back).saturating_sub(self.now.0);
        // A device that boots in 1970 and then learns the date has not aged by the difference.
        // Where this guess is wrong a message lives longer, which loses nothing.
        if step > self.set_back / 2 {
            self.set_back = self.set_back.saturating_sub(step);
        }
        let told = host.0.saturating_add(self.set_back);
        self.set_back += self.now.0.saturating_sub(told);
        self.now = self.now.max(Instant(told));
    }

    /// What the host's clock will say at `instant`, if nobody sets it.
    pub fn host_time(&self, instant: Instant) -> Timestamp {
        Timestamp(instant.0.saturating_sub(self.set_back))
    }

    /// Whether a restart from `stored` would misjudge a lifetime by more than a moment.
    pub fn has_left_behind(&self, stored: &Self) -> bool {
        self.was_set_back_since(stored) || self.now.since(stored.now) > Duration::from_secs(1)
    }

    pub fn was_set_back_since(&self, stored: &Self) -> bool {
        self.set_back != stored.set_back
    }
}
