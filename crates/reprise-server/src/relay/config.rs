use std::{num::NonZeroU32, time::Duration};

/// How the relay runs. `docs/relay.md` gives the reason for each default.
#[derive(Clone)]
pub struct RelayConfig {
    /// Whether devices may connect. Mail that is already held expires either way.
    pub enabled: bool,
    /// Each `host:port` that devices dial. With none, a request's `Host` header is believed.
    pub names: Vec<String>,
    /// Connections at a time.
    pub connections: u32,
    /// What the database may hold.
    pub quotas: RelayQuotas,
    /// The longest that a packet is held.
    pub lifetime: Duration,
    /// How fast one device's frames are read, if rates are limited.
    pub kib_per_second: NonZeroU32,
    /// How long a device has to log in.
    pub login_timeout: Duration,
    /// The time between pings.
    pub ping_interval: Duration,
    /// The time between sweeps of what has expired.
    pub sweep_interval: Duration,
}

/// Limits on what the relay holds, in bytes.
#[derive(Clone, Copy)]
pub struct RelayQuotas {
    /// From one sender in one mailbox.
    pub pair: u64,
    /// From one sender.
    pub sender: u64,
    /// In one mailbox.
    pub mailbox: u64,
    /// In all, key packages included.
    pub total: u64,
}

impl Default for RelayConfig {
    fn default() -> Self {
        Self {
            enabled: true,
            names: Vec::new(),
            connections: 16_384,
            quotas: RelayQuotas {
                pair: 128 << 20,
                sender: 1 << 30,
                mailbox: 512 << 20,
                total: 8 << 30,
            },
            lifetime: Duration::from_hours(28 * 24),
            kib_per_second: const { NonZeroU32::new(8 << 10).unwrap() },
            login_timeout: Duration::from_secs(10),
            ping_interval: Duration::from_secs(30),
            sweep_interval: Duration::from_secs(60),
        }
    }
}
