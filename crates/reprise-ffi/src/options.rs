use std::{sync::Arc, time::Duration};

use reprise_client::{Carry, Config, Message, Priority};

use crate::telemetry::Telemetry;

/// How a client behaves.
#[derive(uniffi::Record)]
pub struct Options {
    /// Whether it keeps sealed packets for its neighbours, and passes them on.
    #[uniffi(default = false)]
    pub carry: bool,
    /// The most bytes that its database may grow to. Files are outside it.
    #[uniffi(default = None)]
    pub quota: Option<u64>,
    /// Where it reports its own events.
    #[uniffi(default = None)]
    pub telemetry: Option<Arc<Telemetry>>,
}

impl From<Options> for Config {
    fn from(Options { carry, quota, telemetry }: Options) -> Self {
        let mut config = Self::default();
        (config.carry, config.quota) = (carry.then(Carry::default), quota);
        config.telemetry = telemetry.map(|telemetry| telemetry.0.clone());
        config
    }
}

/// How a message is sent. By default it is ordered, acknowledged and of normal priority.
#[derive(uniffi::Record)]
pub struct SendOptions {
    /// Until its terminal event is confirmed, a send with the same key returns the first id.
    #[uniffi(default = None)]
    pub key: Option<String>,
    /// How long it lives, if not seven days.
    #[uniffi(default = None)]
    pub lifetime: Option<Duration>,
    /// What it goes before, and which messages it is in order with.
    #[uniffi(default = None)]
    pub priority: Option<Priority>,
    /// Whether it keeps its place among the messages of its priority.
    #[uniffi(default = true)]
    pub ordered: bool,
    /// If false it is sent once, unordered, and settles as sent.
    #[uniffi(default = true)]
    pub acknowledged: bool,
    /// Whether it is spared from eviction and from the limit on attempts.
    #[uniffi(default = false)]
    pub pinned: bool,
}

/// What goes first.
#[uniffi::remote(Enum)]
enum Priority {
    High,
    Normal,
    Low,
}

impl SendOptions {
    pub(crate) fn message(self, payload: Vec<u8>) -> Message {
        let mut message = Message::new(payload).priority(self.priority.unwrap_or_default());
        if let Some(key) = self.key {
            message = message.key(key);
        }
        if let Some(lifetime) = self.lifetime {
            message = message.lifetime(lifetime);
        }
        if !self.ordered {
            message = message.unordered();
        }
        if !self.acknowledged {
            message = message.without_ack();
        }
        if self.pinned { message.pinned() } else { message }
    }
}
