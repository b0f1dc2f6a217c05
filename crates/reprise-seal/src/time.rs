use core::time::Duration;

use mls_rs::time::MlsTime;
use serde::{Deserialize, Serialize};

/// Seconds since the Unix epoch.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Time(pub u64);

impl Time {
    /// That much later.
    pub fn after(self, wait: Duration) -> Self {
        Self(self.0.saturating_add(wait.as_secs()))
    }

    /// That much earlier.
    pub fn before(self, wait: Duration) -> Self {
        Self(self.0.saturating_sub(wait.as_secs()))
    }

    /// Zero if `earlier` is not.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_secs(self.0.saturating_sub(earlier.0))
    }

    /// How far apart they are, so that a date which was far ahead does not make anything last.
    pub fn distance(self, other: Self) -> Duration {
        Duration::from_secs(self.0.abs_diff(other.0))
    }

    pub(crate) fn of(time: MlsTime) -> Self {
        Self(time.seconds_since_epoch())
    }

    /// The library adds lifetimes to it unchecked, so it is kept far from the end.
    pub(crate) fn for_mls(self) -> MlsTime {
        self.0.min(u64::MAX / 2).into()
    }
}
