//! The date, on a device that has no clock.

use core::time::Duration;

use reprise_courier::Timestamp;
use reprise_seal::Time;

use crate::Rebuff;

/// The floor stays this far behind, so that a phone in the wrong time zone shuts out no other.
const SLACK: Duration = Duration::from_hours(24);
/// It moves no less than this, since each move is a write to flash.
const LEAST_STEP: Duration = Duration::from_hours(24);

#[derive(Debug, Clone, Copy)]
pub(crate) struct Calendar {
    /// No earlier date is taken. Only what is told moves it, since a tick may run fast.
    floor: Time,
    told: Time,
    told_at: Timestamp,
}

impl Calendar {
    pub fn starting_from(floor: Time, now: Timestamp) -> Self {
        Self { floor, told: floor, told_at: now }
    }

    pub fn floor(&self) -> Time {
        self.floor
    }

    pub fn date(&self, now: Timestamp) -> Time {
        self.told.after(now.since(self.told_at))
    }

    /// Returns whether the floor has moved, and is to be stored.
    pub fn tell(&mut self, date: Time, now: Timestamp) -> Result<bool, Rebuff> {
        if date < self.floor {
            return Err(Rebuff::ClockBehind { floor: self.floor });
        }
        (self.told, self.told_at) = (date, now);
        let moves = date.since(self.floor) >= SLACK + LEAST_STEP;
        if moves {
            self.floor = date.before(SLACK);
        }
        Ok(moves)
    }

    /// Takes any date, from whoever has proved to hold the label.
    pub fn overrule(&mut self, date: Time, now: Timestamp) {
        *self = Self { floor: date.before(SLACK), told: date, told_at: now };
    }
}
