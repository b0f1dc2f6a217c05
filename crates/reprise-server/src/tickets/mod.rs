//! Tickets: a seed that the player could not choose, good for one run.

mod queries;
mod routes;

use std::time::Duration;

pub(crate) use queries::{cool_off, find};
pub(crate) use routes::routes;

use crate::{config::Millis, games::VersionId, players::PlayerId};

#[derive(Debug, Clone, Copy)]
pub(crate) struct TicketId(pub i64);

#[derive(Debug, Clone, Copy)]
pub(crate) struct Ticket {
    pub id: TicketId,
    pub player: PlayerId,
    pub version: VersionId,
    pub seed: u64,
    pub issued_at: Millis,
    pub expires_at: Millis,
    pub spent: bool,
    /// How often a replay of it has passed the backstop.
    pub timeouts: u32,
    pub cooling_until: Millis,
}

impl Ticket {
    /// How long it rests after its next timeout: at first as long as the slot was held, then twice
    /// that each time, so that it takes an ever smaller share of the server.
    pub fn next_cool_off(&self) -> Duration {
        const LONGEST: Duration = Duration::from_hours(1);
        reprise_replay::BACKSTOP.saturating_mul(2u32.saturating_pow(self.timeouts)).min(LONGEST)
    }
}
