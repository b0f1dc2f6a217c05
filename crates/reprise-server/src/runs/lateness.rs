use reprise_protocol::Level;

use crate::{config::Millis, tickets::Ticket};

/// How much longer than its own length a run took to arrive. Its level on any board follows from
/// this. A run on a seed that was known before it began has none.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Lateness(pub Option<Millis>);

impl Lateness {
    /// `received_at` is when the last byte came: until then the tape could still be in the making.
    pub(super) fn of(
        ticket: &Ticket,
        frames: u32,
        tick_rate: Option<u32>,
        received_at: Millis,
    ) -> Self {
        let length = tick_rate.map_or(0, |rate| i64::from(frames) * 1_000 / i64::from(rate));
        let is_fresh = !ticket.stocked && !ticket.on_challenge;
        Self(is_fresh.then_some(received_at - ticket.issued_at - length))
    }

    pub fn level(self, allowance_secs: u32) -> Level {
        match self.0 {
            Some(late) if late <= i64::from(allowance_secs) * 1_000 => Level::Online,
            _ => Level::Offline,
        }
    }
}
