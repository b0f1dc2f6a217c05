//! The signals that need only the server's counts of tickets.

use super::{Flag, Thresholds, thresholds::reaches};

/// Someone who often starts again still plays one ticket in this many.
const DRAWN_FOR_EACH_PLAYED: u32 = 5;

/// One address on one day.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct AddressUse {
    /// Who drew tickets there.
    pub players: u32,
    /// Of any kind.
    pub tickets: u32,
}

/// One player's fresh tickets for one game on one day.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TicketUse {
    /// All of them.
    pub drawn: u32,
    /// Those whose run [counts as played](Self::is_played).
    pub played: u32,
}

impl TicketUse {
    /// Quitting at once abandons a seed as much as sending nothing does.
    pub fn is_played(finished: bool, frames: u32, tick_rate: Option<u32>) -> bool {
        const SECONDS_OR_MOVES: u32 = 10;
        finished || frames >= SECONDS_OR_MOVES * tick_rate.unwrap_or(1)
    }
}

/// Many players or tickets at one address.
pub fn shared_address(address: AddressUse, thresholds: &Thresholds) -> Option<Flag> {
    let AddressUse { players, tickets } = address;
    (reaches(players, thresholds.address_players) || reaches(tickets, thresholds.address_tickets))
        .then_some(Flag::SharedAddress { players, tickets })
}

/// Many seeds looked at, and few played.
pub fn abandoned_tickets(tickets: TicketUse, thresholds: &Thresholds) -> Option<Flag> {
    let TicketUse { drawn, played } = tickets;
    let abandoned = drawn.saturating_sub(played);
    (reaches(abandoned, thresholds.abandoned_tickets) && played <= drawn / DRAWN_FOR_EACH_PLAYED)
        .then_some(Flag::AbandonedTickets { drawn, abandoned })
}
