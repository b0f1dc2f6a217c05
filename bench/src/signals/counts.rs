//! The two signals that are thresholds on counts. Their rates say little more than how these crowds
//! were chosen.

use reprise_integrity::signals::{
    AddressUse, Thresholds, TicketUse, abandoned_tickets, shared_address,
};

use super::{dice::Dice, share};

/// Each trial is one address, or one player, at the end of a day.
pub fn figures(trials: u64) -> [(&'static str, f64); 4] {
    let thresholds = Thresholds::default();
    let is_shared = |address| shared_address(address, &thresholds).is_some();
    let abandons = |tickets| abandoned_tickets(tickets, &thresholds).is_some();
    [
        ("shared_address_caught", share(trials, |dice| is_shared(farm(dice)))),
        ("shared_address_false", share(trials, |dice| is_shared(neighbours(dice)))),
        ("abandoned_tickets_caught", share(trials, |dice| abandons(seed_hunter(dice)))),
        ("abandoned_tickets_false", share(trials, |dice| abandons(restarter(dice)))),
    ]
}

/// Mostly homes, one in ten a class or a school, and one in a hundred a mobile network's gateway.
fn neighbours(dice: &mut Dice) -> AddressUse {
    let players = match dice.below(100) {
        0 => dice.spread(20.0..1_000.0),
        1..=10 => dice.spread(20.0..180.0),
        _ => dice.spread(1.0..6.0),
    };
    let tickets = players * (10.0 + dice.spread(2.0..40.0));
    AddressUse { players: players as u32, tickets: tickets as u32 }
}

fn farm(dice: &mut Dice) -> AddressUse {
    let players = dice.spread(20.0..5_000.0);
    AddressUse { players: players as u32, tickets: (players * dice.spread(1.0..1_000.0)) as u32 }
}

/// Most give up some runs early. One in thirty gives up nearly all, in search of a perfect start.
fn restarter(dice: &mut Dice) -> TicketUse {
    let given_up = if dice.below(30) == 0 { dice.within(0.7..0.95) } else { dice.within(0.0..0.6) };
    let drawn = dice.spread(1.0..400.0);
    TicketUse { drawn: drawn as u32, played: (drawn * (1.0 - given_up)) as u32 }
}

/// Plays up to ten runs, each the best of 20 to 1,000 seeds.
fn seed_hunter(dice: &mut Dice) -> TicketUse {
    let played = 1 + dice.below(10) as u32;
    TicketUse { drawn: played * dice.spread(20.0..1_000.0) as u32, played }
}
