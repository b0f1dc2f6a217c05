//! A device's clock, which runs at the true rate between jumps.

use reprise_courier::Timestamp;

pub const HOUR: u64 = 3_600_000;
pub const DAY: u64 = 24 * HOUR;

#[derive(Debug, Clone, Copy, Default)]
pub struct Clock {
    shows: u64,
    /// All its forward movement, which is the most time that an engine may think has passed.
    pub advanced: u64,
    pub set_back_by: u64,
}

impl Clock {
    pub fn showing(shows: u64) -> Self {
        Self { shows, ..Self::default() }
    }

    pub fn now(&self) -> Timestamp {
        Timestamp(self.shows)
    }

    pub fn advance(&mut self, by: u64) {
        self.shows += by;
        self.advanced += by;
    }

    pub fn set_back(&mut self, by: u64) {
        self.shows = self.shows.saturating_sub(by);
        self.set_back_by += by;
    }
}
