//! The time that buckets, budgets and waits run on. Setting the host's clock back, and then right
//! again, adds nothing to it.

use serde::{Deserialize, Serialize};

use crate::limits::DAY;

/// Past the year 10000. Holding a clock to it keeps every sum of times from overflowing.
const END_OF_TIME: u64 = 1 << 48;

/// What the host's clock says: milliseconds since the Unix epoch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(pub u64);

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Clock {
    /// Never goes back.
    pub steady: u64,
    /// What the host said last.
    pub wall: u64,
    /// The host's time that `steady` has counted up to. A clock that is behind it is waited for.
    reached: u64,
    /// How far the clock was set back and not waited for, and has not been put right since. A step
    /// forward of half as much or more is taken for putting it right.
    owed: u64,
}

impl Clock {
    #[inline]
    pub fn tell(&mut self, now: Timestamp) {
        self.wall = now.0.min(END_OF_TIME);
        if let Some(step) = self.wall.checked_sub(self.reached) {
            let repaid = if step >= self.owed / 2 { step.min(self.owed) } else { 0 };
            self.owed -= repaid;
            self.steady += step - repaid;
            self.reached = self.wall;
        } else if self.reached - self.wall > DAY {
            // It may have been wrong before, and waiting for it could take years.
            self.owed += self.reached - self.wall;
            self.reached = self.wall;
        }
    }
}
