//! Tickets: a seed that the player could not choose, good for one run. A fresh one is drawn as play
//! begins. A stocked one comes in a book, and waits on a device for a time without a network.
//! An attempt at a challenge has the seed that everyone else has.

mod attempt;
mod book_route;
mod config;
mod fresh_route;
mod issued;
mod queries;

use std::time::Duration;

use utoipa_axum::routes;

pub use config::TicketConfig;
pub(crate) use queries::{cool_off, find, spend_each};

use crate::{app::Routes, config::Millis, games::VersionId, players::PlayerId};

pub(crate) fn routes() -> Routes {
    Routes::new().routes(routes!(fresh_route::issue_ticket)).routes(routes!(book_route::issue_book))
}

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
    pub stocked: bool,
    pub on_challenge: bool,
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
