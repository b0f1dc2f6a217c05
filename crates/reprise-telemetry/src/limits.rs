//! Every quota of the pipe. Times are milliseconds.

use core::time::Duration;

pub(crate) const SECOND: u64 = 1_000;
pub(crate) const MINUTE: u64 = 60 * SECOND;
pub(crate) const HOUR: u64 = 60 * MINUTE;
pub(crate) const DAY: u64 = 24 * HOUR;

/// A full outbox failing in one sweep is reported row by row.
pub(crate) const BURST: u64 = 500;
/// Often enough to show that a fault goes on, and 8,640 rows a day.
pub(crate) const ROW_INTERVAL: u64 = 10 * SECOND;
/// More reasons than a healthy app ever meets. Those past it share one bucket.
pub(crate) const MAX_BUCKETS: usize = 128;

/// A row is a sample, and a week later nobody is looking. Its count stays.
pub(crate) const ROW_LIFETIME: u64 = 7 * DAY;
/// A batch is closed at this size before compression: some 2,700 rows.
pub(crate) const FULL_BATCH_BYTES: usize = 16 << 10;
/// What a record costs a store, and a request a network, besides its bytes.
pub(crate) const RECORD_OVERHEAD: usize = 64;
pub(crate) const REQUEST_OVERHEAD: u64 = 512;

/// The wait after a failed upload doubles from the first to the last.
pub(crate) const FIRST_BACKOFF: u64 = 30 * SECOND;
pub(crate) const LAST_BACKOFF: u64 = HOUR;
/// A mistaken `Retry-After` must not silence a device for good.
pub(crate) const MAX_RETRY_AFTER: u64 = DAY;

/// Room for a few full batches.
const MIN_BYTES: u32 = 64 << 10;

/// The quotas that an app may choose. A size under 64 KiB counts as that.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// The most that closed batches take, on disk and in memory.
    pub store_bytes: u32,
    /// The most that is uploaded in a day, failed attempts included. Once half is spent, rows are
    /// held back, which leaves the rest to the counts.
    pub daily_bytes: u32,
    /// How long an event waits for others to share its batch.
    pub batch_wait: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self { store_bytes: 1 << 20, daily_bytes: 1 << 20, batch_wait: Duration::from_mins(15) }
    }
}

impl Limits {
    pub(crate) fn store_bytes(&self) -> usize {
        self.store_bytes.max(MIN_BYTES) as usize
    }

    pub(crate) fn daily_bytes(&self) -> u64 {
        self.daily_bytes.max(MIN_BYTES).into()
    }
}

pub(crate) fn millis(time: Duration) -> u64 {
    time.as_millis().try_into().unwrap_or(u64::MAX)
}
