use core::time::Duration;

use reprise_courier::Capacity;
use reprise_seal::Retention;

/// How a node behaves. Two peers need not agree on any of it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Config {
    /// The courier's caps and waits.
    pub delivery: reprise_courier::Config,
    /// How long an epoch lasts. The first message after that begins a new one.
    pub key_update: Duration,
    /// The most past epochs that a conversation or a group keeps the keys of.
    pub old_epochs: usize,
    /// How many one-time key packages are kept at each relay.
    pub relay_stock: u32,
    /// The most key packages that may be out at once. Past it, the last-resort one is given.
    pub max_key_packages: usize,
    /// Whether it carries packets for its neighbours, and how many.
    pub carry: Option<Carry>,
    /// Whether it leaves packets with a neighbour that carries, and takes mail from one.
    pub uses_carriers: bool,
    /// Whether others can add it to a group. If not, what they send it in one is rejected.
    pub joins_groups: bool,
    /// Whether it leaves starting conversations to its peers, and replaces its keys by asking for a
    /// new one. Two guests cannot talk. Without the `full` feature every node is one.
    pub is_guest: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            delivery: reprise_courier::Config::default(),
            key_update: Duration::from_hours(24),
            // A week of daily updates, and as many changes of membership.
            old_epochs: 16,
            relay_stock: 16,
            max_key_packages: 256,
            carry: None,
            uses_carriers: true,
            joins_groups: true,
            is_guest: false,
        }
    }
}

impl Config {
    /// Doubles a pause, from an ACK's timeout up to `most`, and returns it.
    pub(crate) fn lengthen(&self, pause: &mut Duration, most: Duration) -> Duration {
        *pause = pause.saturating_mul(2).min(most).max(self.delivery.ack_timeout);
        *pause
    }

    pub(crate) fn retention(&self) -> Retention {
        Retention { age: self.delivery.lifetime, epochs: self.old_epochs }
    }
}

/// What a device will hold for others. It is apart from the outbox, so it pushes nothing out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Carry {
    /// The most packets and bytes, of which one neighbour may bring half. They are in memory too.
    pub room: Capacity,
    /// The most carriers, this one included, that a packet may pass through from here.
    pub hops: u8,
    /// The longest that a packet is kept.
    pub lifetime: Duration,
}

impl Default for Carry {
    fn default() -> Self {
        Self {
            room: Capacity { count: 8_192, bytes: 32 << 20 },
            hops: 3,
            lifetime: Duration::from_hours(7 * 24),
        }
    }
}
