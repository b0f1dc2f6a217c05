use std::{num::NonZeroU32, time::Duration};

/// How boards are filled and watched. `docs/limits.md` gives the reason for each default.
#[derive(Clone, Copy)]
pub struct BoardConfig {
    /// How many stored runs a new board is offered in one transaction.
    pub fill_step: NonZeroU32,
    /// How long the writer is left to others between two steps.
    pub step_pause: Duration,
    /// How many live streams may be open.
    pub live_streams: u32,
    /// How many of them one address may have, if rates are limited.
    pub live_streams_per_address: u32,
    /// The least time between two looks for a change, and so between a stream's events.
    pub least_wait: Duration,
    /// The most time between two looks, and so until another server's change is seen.
    pub longest_wait: Duration,
}

impl Default for BoardConfig {
    fn default() -> Self {
        Self {
            fill_step: const { NonZeroU32::new(256).unwrap() },
            step_pause: Duration::from_millis(2),
            live_streams: 2_048,
            live_streams_per_address: 128,
            least_wait: Duration::from_secs(1),
            longest_wait: Duration::from_secs(5),
        }
    }
}
