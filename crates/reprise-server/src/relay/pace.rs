//! The relay's rate limits. Past them a device is read more slowly; nothing is refused.

use std::{hash::Hash, num::NonZeroU32, time::Duration};

use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter, clock::Clock};
use reprise_seal::Address;

use crate::{Config, http::Peer};

/// A frame costs a row in the database, however short it is.
const LEAST_KIB_PER_FRAME: usize = 4;
/// Identities are free, so a network address is limited too, to what this many devices get.
const DEVICES_PER_PEER: NonZeroU32 = NonZeroU32::new(4).unwrap();
/// Enough to start a conversation and be added to a few groups.
const CLAIMS_AT_ONCE: NonZeroU32 = NonZeroU32::new(3).unwrap();
const CLAIMS_PER_HOUR: NonZeroU32 = NonZeroU32::MIN;
/// So that a connection that is held back wakes seldom.
const SHORTEST_WAIT: Duration = Duration::from_millis(20);

pub(crate) struct Pace {
    devices: Rate<Address>,
    peers: Rate<Peer>,
    claims: DefaultKeyedRateLimiter<(Address, Address)>,
}

impl Pace {
    pub fn new(config: &Config) -> Self {
        let rate = config.rate_limits.then_some(config.relay.kib_per_second);
        Self {
            devices: Rate::new(rate),
            peers: Rate::new(rate.map(|rate| rate.saturating_mul(DEVICES_PER_PEER))),
            claims: RateLimiter::keyed(
                Quota::per_hour(CLAIMS_PER_HOUR).allow_burst(CLAIMS_AT_ONCE),
            ),
        }
    }

    pub fn cost(frame_bytes: usize) -> usize {
        frame_bytes.div_ceil(1 << 10).max(LEAST_KIB_PER_FRAME)
    }

    /// Waits until what was read is paid for.
    pub async fn pay(&self, device: Address, peer: Peer, kib: usize) {
        self.devices.pay(&device, kib).await;
        self.peers.pay(&peer, kib).await;
    }

    /// Whether `claimer` may use up one more of `owner`'s one-time key packages.
    pub fn may_claim(&self, claimer: Address, owner: Address) -> bool {
        self.claims.check_key(&(claimer, owner)).is_ok()
    }

    pub fn forget_the_idle(&self) {
        self.devices.limiter.iter().for_each(shrink);
        self.peers.limiter.iter().for_each(shrink);
        shrink(&self.claims);
    }
}

fn shrink<Key: Hash + Eq + Clone>(limiter: &DefaultKeyedRateLimiter<Key>) {
    limiter.retain_recent();
    limiter.shrink_to_fit();
}

/// So many KiB a second, and a second's worth at once.
struct Rate<Key: Hash + Eq + Clone> {
    limiter: Option<DefaultKeyedRateLimiter<Key>>,
}

impl<Key: Hash + Eq + Clone> Rate<Key> {
    fn new(kib_per_second: Option<NonZeroU32>) -> Self {
        Self { limiter: kib_per_second.map(Quota::per_second).map(RateLimiter::keyed) }
    }

    async fn pay(&self, key: &Key, kib: usize) {
        let Some(limiter) = &self.limiter else { return };
        for _ in 0..kib {
            while let Err(refusal) = limiter.check_key(key) {
                let wait = refusal.wait_time_from(limiter.clock().now());
                tokio::time::sleep(wait.max(SHORTEST_WAIT)).await;
            }
        }
    }
}
