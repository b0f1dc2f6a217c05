use std::num::{NonZeroU16, NonZeroU32};

use serde::Deserialize;

/// How often something may be done.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rate {
    /// How many at once.
    pub burst: NonZeroU16,
    /// How many in each minute after that.
    pub per_minute: NonZeroU32,
}

/// The rates of addresses and players.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rates {
    /// Requests from an address.
    pub requests: Rate,
    /// New players from an address.
    pub new_players: Rate,
    /// Logins by password or JWT from an address, and passwords set from it.
    pub logins: Rate,
    /// Tries of one account's password, from one address or with one token.
    pub guesses: Rate,
    /// Calls with any of a player's tokens.
    pub player_calls: Rate,
    /// Stamps for any of a player's tickets.
    pub stamps: Rate,
    /// Exports of a player's data.
    pub exports: Rate,
}

impl Default for Rates {
    fn default() -> Self {
        const {
            Self {
                // A school shares one address, and a whole class opens the site at once.
                requests: rate(2_000, 6_000),
                new_players: rate(100, 60),
                logins: rate(100, 30),
                guesses: rate(10, 1),
                // A run is two calls, and nobody finishes one a second for long.
                player_calls: rate(120, 120),
                // A run asks every three seconds, and once more at its end.
                stamps: rate(20, 120),
                exports: rate(3, 1),
            }
        }
    }
}

const fn rate(burst: u16, per_minute: u32) -> Rate {
    match (NonZeroU16::new(burst), NonZeroU32::new(per_minute)) {
        (Some(burst), Some(per_minute)) => Rate { burst, per_minute },
        _ => panic!("a rate of zero"),
    }
}
