use serde::{Deserialize, Serialize};

/// The pipe's books, over its whole life. At every moment `handed` is
/// `sent + dropped.total() + queued`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stats {
    /// Events emitted while the pipe was on.
    pub handed: u64,
    /// Rows that the ingest took.
    pub sent: u64,
    /// Rows that wait.
    pub queued: u64,
    /// Events that have no row, and never will.
    pub dropped: Dropped,
    /// Events that will be missing from the counts too, since a whole batch was dropped.
    pub uncounted: u64,
    /// How often old rollups were merged to make room.
    pub merges: u64,
}

/// Why events have no row.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dropped {
    /// Its bucket was empty, or the day's budget half spent.
    pub held_back: u64,
    /// The store was full.
    pub trimmed: u64,
    /// It waited for a week.
    pub expired: u64,
    /// The ingest would never take its batch.
    pub refused: u64,
    /// Its batch was damaged on disk.
    pub corrupt: u64,
    /// The pipe was turned off.
    pub erased: u64,
}

impl Dropped {
    /// For any cause.
    pub fn total(&self) -> u64 {
        let Self { held_back, trimmed, expired, refused, corrupt, erased } = self;
        held_back + trimmed + expired + refused + corrupt + erased
    }
}
