use reprise_replay::manifest::Order;

use crate::config::Millis;

/// Where an entry stands. Lower comes first: by value, then by arrival, then as stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Position {
    pub sort_key: i64,
    pub arrived_at: Millis,
    pub run: i64,
}

impl Position {
    /// Before every entry, since run ids start at 1.
    pub const TOP: Self = Self { sort_key: i64::MIN, arrived_at: Millis::MIN, run: 0 };

    pub fn to_cursor(self) -> String {
        format!("1.{}.{}.{}", self.sort_key, self.arrived_at, self.run)
    }

    pub fn from_cursor(cursor: &str) -> Option<Self> {
        let (sort_key, rest) = cursor.strip_prefix("1.")?.split_once('.')?;
        let (arrived_at, run) = rest.split_once('.')?;
        Some(Self {
            sort_key: sort_key.parse().ok()?,
            arrived_at: arrived_at.parse().ok()?,
            run: run.parse().ok()?,
        })
    }
}

/// Turns a value into its sort key, and a sort key back into its value. Flipping the bits reverses
/// the order as negating would, and has no value that overflows.
pub(super) fn orient(order: Order, number: i64) -> i64 {
    match order {
        Order::Asc => number,
        Order::Desc => !number,
    }
}
