use std::{convert::Infallible, hash::Hash, time::Duration};

use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter, clock::Clock};

use super::{Code, Peer, Problem, Rate};
use crate::{Config, players::PlayerId};

const SWEEP_INTERVAL: Duration = Duration::from_secs(60);

pub(crate) struct RateLimits {
    requests: Limit<Peer>,
    new_players: Limit<Peer>,
    logins: Limit<Peer>,
    guesses: Limit<Guesser>,
    player_calls: Limit<PlayerId>,
    stamps: Limit<PlayerId>,
    exports: Limit<PlayerId>,
}

/// Who is trying an account's password. No count is for the account alone, since a stranger could
/// use that up and lock its owner out.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Guesser {
    Address { login: [u8; 32], peer: Peer },
    Token([u8; 32]),
}

impl RateLimits {
    pub fn new(config: &Config) -> Self {
        let rates = config.rates;
        let if_on = |rate| config.rate_limits.then_some(rate);
        Self {
            requests: Limit::new(if_on(rates.requests), "requests from this address"),
            new_players: Limit::new(if_on(rates.new_players), "new players from this address"),
            logins: Limit::new(if_on(rates.logins), "logins from this address"),
            // A proxy that limits in the server's place cannot tell one account from another.
            guesses: Limit::new(Some(rates.guesses), "tries of this account's password"),
            player_calls: Limit::new(if_on(rates.player_calls), "calls by this player"),
            stamps: Limit::new(if_on(rates.stamps), "stamps for this player"),
            exports: Limit::new(if_on(rates.exports), "exports by this player"),
        }
    }

    pub fn request(&self, peer: Peer) -> Result<(), Problem> {
        self.requests.spend(peer)
    }

    pub fn new_player(&self, peer: Peer) -> Result<(), Problem> {
        self.new_players.spend(peer)
    }

    pub fn login(&self, peer: Peer) -> Result<(), Problem> {
        self.logins.spend(peer)
    }

    pub fn guess(&self, guesser: Guesser) -> Result<(), Problem> {
        self.guesses.spend(guesser)
    }

    pub fn player_call(&self, player: PlayerId) -> Result<(), Problem> {
        self.player_calls.spend(player)
    }

    pub fn stamp(&self, player: PlayerId) -> Result<(), Problem> {
        self.stamps.spend(player)
    }

    pub fn export(&self, player: PlayerId) -> Result<(), Problem> {
        self.exports.spend(player)
    }

    /// Keeps the tables no larger than recent traffic.
    pub async fn forget_the_idle(&self) -> Infallible {
        loop {
            tokio::time::sleep(SWEEP_INTERVAL).await;
            self.requests.sweep();
            self.new_players.sweep();
            self.logins.sweep();
            self.guesses.sweep();
            self.player_calls.sweep();
            self.stamps.sweep();
            self.exports.sweep();
        }
    }
}

struct Limit<Key: Hash + Eq + Clone> {
    what: &'static str,
    limiter: Option<DefaultKeyedRateLimiter<Key>>,
}

impl<Key: Hash + Eq + Clone> Limit<Key> {
    fn new(rate: Option<Rate>, what: &'static str) -> Self {
        let quota = rate.map(|it| Quota::per_minute(it.per_minute).allow_burst(it.burst.into()));
        Self { what, limiter: quota.map(RateLimiter::keyed) }
    }

    fn spend(&self, key: Key) -> Result<(), Problem> {
        let Some(limiter) = &self.limiter else { return Ok(()) };
        limiter.check_key(&key).map_err(|refusal| {
            let wait = refusal.wait_time_from(limiter.clock().now());
            Code::RateLimited.because(format!("too many {}", self.what)).retry_after(wait)
        })
    }

    fn sweep(&self) {
        if let Some(limiter) = &self.limiter {
            limiter.retain_recent();
            limiter.shrink_to_fit();
        }
    }
}
