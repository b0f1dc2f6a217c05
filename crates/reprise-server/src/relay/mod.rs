//! Mailboxes for sealed packets, behind a WebSocket. `docs/relay.md` has the protocol.

mod batch;
mod config;
mod ending;
mod fate;
mod login;
pub(crate) mod mailbox;
mod meter;
mod metrics;
mod pace;
mod queries;
mod route;
mod session;
mod socket;
mod sweep;
mod upgrade;
mod window;

use tokio::sync::{Semaphore, watch};

pub use config::{RelayConfig, RelayQuotas};
pub(crate) use ending::Ending;
pub(crate) use metrics::RelayMetrics;
pub(crate) use pace::Pace;
pub(crate) use route::connect;
pub(crate) use socket::Socket;
pub(crate) use sweep::sweep_forever;
pub(crate) use upgrade::Upgrade;
pub(crate) use window::Window;

use crate::{Config, http::Peer, quota::Quota};

/// Connections that have had a large message, each of which may hold 3 MiB for it.
const LARGE_PLACES: u64 = 256;
/// Where rates are limited, one network address gets this part of the connections and places.
const SHARES: u64 = 16;
/// Batches being gathered or stored. It leaves most of the writer's queue to runs.
const TURNS: usize = 64;

/// What connections share. Mail is never in here.
pub(crate) struct Relay {
    seats: Quota<Peer>,
    large_places: Quota<Peer>,
    turns: Semaphore,
    pub pace: Pace,
    /// Every connection holds a receiver until it is closed.
    stopping: watch::Sender<bool>,
}

impl Relay {
    pub fn new(config: &Config) -> Self {
        let shares = if config.rate_limits { SHARES } else { 1 };
        let shared = |total: u64| Quota::new(total, total.div_ceil(shares));
        Self {
            seats: shared(config.relay.connections.into()),
            large_places: shared(LARGE_PLACES),
            turns: Semaphore::new(TURNS),
            pace: Pace::new(config),
            stopping: watch::Sender::new(false),
        }
    }

    /// Tells every device that the server is going away, and waits until all are closed.
    pub async fn stop(&self) {
        self.stopping.send_replace(true);
        self.stopping.closed().await;
    }
}
