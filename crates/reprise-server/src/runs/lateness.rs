use reprise_protocol::Level;

use crate::{config::Millis, tickets::Ticket};

/// How much longer than its own length a run took to arrive. Its level on any board follows from
/// this and its pauses. A run on a seed that was known before it began has none.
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

    pub fn is_fresh(self) -> bool {
        self.0.is_some()
    }

    /// `paused` is the pause budget that the run needs, if its stamps kept the pace.
    pub fn level(self, paused: Option<Millis>, allowance: Allowance) -> Level {
        let is_within = |millis: Option<Millis>, secs: u32| {
            millis.is_some_and(|millis| millis <= i64::from(secs) * 1_000)
        };
        match (is_within(self.0, allowance.late_secs), is_within(paused, allowance.paused_secs)) {
            (true, true) => Level::Witnessed,
            (true, false) => Level::Online,
            (false, _) => Level::Offline,
        }
    }
}

/// What a board lets a run get away with.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Allowance {
    pub late_secs: u32,
    pub paused_secs: u32,
}
