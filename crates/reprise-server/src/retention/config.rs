use std::{num::NonZeroU16, time::Duration};

use crate::config::Millis;

const DAY: Millis = 24 * 60 * 60 * 1_000;

/// How long what no board needs is kept; `None` is for ever. `docs/limits.md` gives the reason for
/// each default.
///
/// These are whole days, since a day's allowance of stocked tickets is counted from their rows.
#[derive(Clone, Copy)]
pub struct RetentionConfig {
    /// A ticket that was never played, from its expiry.
    pub ticket_days: Option<NonZeroU16>,
    /// The tape of a run that no board needs, from its arrival.
    pub tape_days: Option<NonZeroU16>,
    /// A run that has no tape, and its ticket, from its arrival.
    pub verdict_days: Option<NonZeroU16>,
    /// How many runs are kept behind each entry, to take its place if it is hidden.
    pub runners_up: u16,
    /// What the database may hold for all devices' carried runs.
    pub carried_bytes: u64,
    /// The time between sweeps.
    pub sweep_interval: Duration,
}

impl Default for RetentionConfig {
    fn default() -> Self {
        Self {
            ticket_days: NonZeroU16::new(30),
            tape_days: NonZeroU16::new(30),
            verdict_days: NonZeroU16::new(90),
            runners_up: 2,
            carried_bytes: 4 << 30,
            sweep_interval: Duration::from_secs(60),
        }
    }
}

pub(super) fn millis(days: NonZeroU16) -> Millis {
    Millis::from(days.get()) * DAY
}
