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
    /// The most that it has ever said.
    highest: u64,
}

impl Clock {
    #[inline]
    pub fn tell(&mut self, now: Timestamp) {
        let now = now.0.min(END_OF_TIME);
        if now >= self.highest {
            self.steady += now - self.highest;
            self.highest = now;
        } else {
            self.steady += self.passed_while_behind(now);
        }
        self.wall = now;
    }

    /// A clock that is a little behind is waited for. One that is far behind may have been wrong
    /// before, so its steps count, but for one that is large enough to be putting it right.
    fn passed_while_behind(&self, now: u64) -> u64 {
        let (behind, step) = (self.highest - self.wall, now.saturating_sub(self.wall));
        if behind > DAY && step < behind / 2 { step } else { 0 }
    }
}
