use std::{convert::Infallible, hash::Hash, num::NonZeroU32, time::Duration};

use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter, clock::Clock};

use super::{Code, Peer, Problem};
use crate::players::PlayerId;

const SWEEP_INTERVAL: Duration = Duration::from_secs(60);

pub(crate) struct RateLimits {
    requests: Limit<Peer>,
    new_players: Limit<Peer>,
    player_calls: Limit<PlayerId>,
}

impl RateLimits {
    pub fn new(enabled: bool) -> Self {
        Self {
            // A school shares one address, and a whole class opens the site at once.
            requests: Limit::new(enabled, "requests from this address", 100, 2_000),
            new_players: Limit::new(enabled, "new players from this address", 1, 100),
            // A run is two calls, and nobody finishes one a second for long.
            player_calls: Limit::new(enabled, "calls by this player", 2, 120),
        }
    }

    pub fn request(&self, peer: Peer) -> Result<(), Problem> {
        self.requests.spend(peer)
    }

    pub fn new_player(&self, peer: Peer) -> Result<(), Problem> {
        self.new_players.spend(peer)
    }

    pub fn player_call(&self, player: PlayerId) -> Result<(), Problem> {
        self.player_calls.spend(player)
    }

    /// Keeps the tables no larger than recent traffic.
    pub async fn forget_the_idle(&self) -> Infallible {
        loop {
            tokio::time::sleep(SWEEP_INTERVAL).await;
            self.requests.sweep();
            self.new_players.sweep();
            self.player_calls.sweep();
        }
    }
}

struct Limit<Key: Hash + Eq + Clone> {
    what: &'static str,
    limiter: Option<DefaultKeyedRateLimiter<Key>>,
}

impl<Key: Hash + Eq + Clone> Limit<Key> {
    fn new(enabled: bool, what: &'static str, per_second: u32, burst: u32) -> Self {
        let quota = NonZeroU32::new(per_second).zip(NonZeroU32::new(burst)).filter(|_| enabled);
        let quota = quota.map(|(rate, burst)| Quota::per_second(rate).allow_burst(burst));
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
