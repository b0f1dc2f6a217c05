//! How a run went by the clock, which its tape does not say.

use alloc::{string::String, vec::Vec};

use serde::{Deserialize, Serialize};

/// What a device says of a run's pace. Only the stamps are more than its word.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Timeline {
    /// The server's stamps, in the order of their frames.
    pub stamps: Vec<String>,
    /// In the order of their frames.
    pub pauses: Vec<Pause>,
    /// How long the frames took by the device's clock.
    pub timings: Timings,
}

/// A time in which no frame was played.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Pause {
    /// How many frames were played before it.
    pub after: u32,
    /// How long it was.
    pub millis: u32,
}

/// A run in laps of equal length. The last frames, which make no whole lap, are left out.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Timings {
    /// The frames in each lap.
    pub lap_frames: u32,
    /// What each lap took, less its pauses.
    pub millis: Vec<u32>,
}

impl Timeline {
    /// Over three hours of play.
    pub const MAX_STAMPS: usize = 4_096;
    /// More than anyone opens a menu in one run.
    pub const MAX_PAUSES: usize = 256;
    /// A longer run has longer laps.
    pub const MAX_LAPS: usize = 64;

    /// The most JSON that it takes for a run of `frames`, with some white space.
    pub fn max_bytes(frames: u32, tick_rate: u32) -> usize {
        let seconds = (frames / tick_rate.max(1)) as usize;
        let stamps = (seconds / 2 + 2).min(Self::MAX_STAMPS);
        let pauses = (frames as usize).saturating_add(1).min(Self::MAX_PAUSES);
        128 + 48 * (stamps + pauses) + 12 * Self::MAX_LAPS
    }
}
