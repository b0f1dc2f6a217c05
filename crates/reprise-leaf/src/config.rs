use core::time::Duration;

use reprise_courier::{Capacity, Config as Delivery};

/// How a leaf behaves. The defaults suit 80 KiB of RAM, where every queued payload is held.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Config {
    /// The courier's caps and waits. Lifetimes count only the time that the leaf is running.
    pub delivery: Delivery,
    /// The most phones that may be paired at once.
    pub max_phones: usize,
    /// How long a conversation keeps its keys. The next message after that brings both ends new ones.
    pub key_update: Duration,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            delivery: Delivery {
                outbox: Capacity { count: 16, bytes: 4 << 10 },
                inbox: Capacity { count: 8, bytes: 4 << 10 },
                max_message_bytes: 2 << 10,
                max_events: 16,
                ..Delivery::default()
            },
            max_phones: 4,
            key_update: Duration::from_hours(24),
        }
    }
}

impl Config {
    pub(crate) fn for_node(&self) -> reprise_node::Config {
        let (media_outbox, media_inbox) = Default::default();
        reprise_node::Config {
            delivery: Delivery { media_outbox, media_inbox, ..self.delivery.clone() },
            key_update: self.key_update,
            // One for each phone, and two last-resort ones while one takes over from the other.
            max_key_packages: self.max_phones.saturating_add(2),
            uses_carriers: false,
            joins_groups: false,
            is_guest: true,
            ..Default::default()
        }
    }

    /// For the largest message with its padding, and 2.5 KiB: a Welcome that rides with it, and what
    /// else a phone may have on its way.
    pub(crate) fn reassembly_bytes(&self) -> u64 {
        let largest = u64::from(self.delivery.max_message_bytes);
        largest + largest / 8 + 2_560
    }
}
