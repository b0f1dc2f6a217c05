//! What is uploaded. `docs/privacy.md` lists every field, and a test holds it to that.

mod codec;
mod rollup;
mod value;

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

pub use codec::{DecodeError, MAX_BYTES, MEDIA_TYPE};
pub use rollup::{LATENCY_BINS, MAX_COUNT, Rollup, Span, latency_bin};
pub use value::Value;

use crate::Name;

/// The kind under which queues are reported. Its reasons are their names, and it counts nothing.
pub const QUEUE_DEPTH: &str = "queue_depth";

/// One upload.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Batch {
    /// Random, so that the ingest knows a batch that comes twice, and nothing else.
    pub id: [u8; 16],
    /// In order of kind and reason, each once.
    pub series: Vec<SeriesData>,
}

/// What a batch has of one kind and reason.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeriesData {
    /// What happened.
    pub kind: Name,
    /// Why.
    pub reason: Name,
    /// The events that were not held back.
    pub rows: Vec<Row>,
    /// The counts of all events. They may be in another batch than their rows.
    pub rollups: Vec<Rollup>,
}

/// One event.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    /// Seconds since the Unix epoch, by the device's clock.
    pub at: u64,
    /// The number that came with it.
    pub value: Value,
}

impl Batch {
    /// How many rows it has.
    pub fn rows(&self) -> u64 {
        self.series.iter().map(|series| series.rows.len() as u64).sum()
    }

    /// How many events it counts.
    pub fn events(&self) -> u64 {
        self.series.iter().map(SeriesData::events).sum()
    }

    /// How many events of one kind it counts, over every reason.
    pub fn sum(&self, kind: &str) -> u64 {
        let of_kind = self.series.iter().filter(|series| series.kind.as_str() == kind);
        of_kind.map(SeriesData::events).sum()
    }
}

impl SeriesData {
    /// How many events it counts.
    pub fn events(&self) -> u64 {
        self.rollups.iter().map(|rollup| rollup.count).sum()
    }
}
