use std::time::Duration;

/// How many tickets a player gets in one game, and for how long. `docs/limits.md` gives the reason
/// for each default.
#[derive(Clone, Copy)]
pub struct TicketConfig {
    /// How long a fresh ticket takes a run.
    pub fresh_lifetime: Duration,
    /// Fresh tickets that are neither spent nor expired, if rates are limited.
    pub fresh_unspent: u32,
    /// How many stocked tickets a device should hold.
    pub book_size: u32,
    /// How long a stocked ticket takes a run.
    pub stocked_lifetime: Duration,
    /// Stocked tickets in any 24 hours, played or not, if rates are limited.
    pub stocked_per_day: u32,
    /// Stocked tickets that are neither spent nor expired, if rates are limited.
    pub stocked_unspent: u32,
}

impl Default for TicketConfig {
    fn default() -> Self {
        Self {
            fresh_lifetime: Duration::from_hours(24),
            fresh_unspent: 1_000,
            book_size: 10,
            stocked_lifetime: Duration::from_hours(30 * 24),
            stocked_per_day: 40,
            stocked_unspent: 200,
        }
    }
}
