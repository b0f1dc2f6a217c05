//! The relay's settings: the flags `--relay-*`, and the file's table `[relay]`.

use std::{num::NonZeroU32, time::Duration};

use clap::builder::BoolishValueParser;
use reprise_replay::Fault;
use reprise_server::{RelayConfig, RelayQuotas};
use serde::Deserialize;

#[derive(Default, clap::Args, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RelaySettings {
    /// Serve no relay
    #[arg(
        long = "relay-off", env = "REPRISE_RELAY_OFF", value_name = "BOOL", num_args = 0..=1,
        require_equals = true, default_missing_value = "true",
        value_parser = BoolishValueParser::new(), hide_possible_values = true,
    )]
    off: Option<bool>,

    /// What devices dial to reach the relay; may be repeated [default: each request's Host]
    #[arg(long = "relay-name", env = "REPRISE_RELAY_NAME", value_name = "HOST:PORT")]
    names: Vec<String>,

    /// Connections to the relay at a time [default: 16384]
    #[arg(long = "relay-connections", env = "REPRISE_RELAY_CONNECTIONS", value_name = "N")]
    connections: Option<NonZeroU32>,

    /// What one sender may have in one mailbox [default: 128]
    #[arg(long = "relay-pair-mib", env = "REPRISE_RELAY_PAIR_MIB", value_name = "N")]
    pair_mib: Option<NonZeroU32>,

    /// What one sender may have in all mailboxes [default: 1024]
    #[arg(long = "relay-sender-mib", env = "REPRISE_RELAY_SENDER_MIB", value_name = "N")]
    sender_mib: Option<NonZeroU32>,

    /// What one mailbox may hold [default: 512]
    #[arg(long = "relay-mailbox-mib", env = "REPRISE_RELAY_MAILBOX_MIB", value_name = "N")]
    mailbox_mib: Option<NonZeroU32>,

    /// What the relay may hold in all [default: 8192]
    #[arg(long = "relay-total-mib", env = "REPRISE_RELAY_TOTAL_MIB", value_name = "N")]
    total_mib: Option<NonZeroU32>,

    /// The longest that the relay holds a packet [default: 2419200, which is 28 days]
    #[arg(long = "relay-lifetime-secs", env = "REPRISE_RELAY_LIFETIME_SECS", value_name = "N")]
    lifetime_secs: Option<NonZeroU32>,

    /// How fast the relay reads from one device [default: 8192]
    #[arg(long = "relay-kib-per-sec", env = "REPRISE_RELAY_KIB_PER_SEC", value_name = "N")]
    kib_per_sec: Option<NonZeroU32>,
}

impl RelaySettings {
    pub fn over(self, file: Self) -> Self {
        Self {
            off: self.off.or(file.off),
            names: if self.names.is_empty() { file.names } else { self.names },
            connections: self.connections.or(file.connections),
            pair_mib: self.pair_mib.or(file.pair_mib),
            sender_mib: self.sender_mib.or(file.sender_mib),
            mailbox_mib: self.mailbox_mib.or(file.mailbox_mib),
            total_mib: self.total_mib.or(file.total_mib),
            lifetime_secs: self.lifetime_secs.or(file.lifetime_secs),
            kib_per_sec: self.kib_per_sec.or(file.kib_per_sec),
        }
    }

    pub fn config(&self) -> Result<RelayConfig, Fault> {
        if let Some(name) = self.names.iter().find(|name| !is_host_and_port(name)) {
            let cause = format!("the relay's name {name:?} is not HOST:PORT");
            return Err(Fault::at("relay.names", cause));
        }
        let default = RelayConfig::default();
        let bytes = |mib: Option<NonZeroU32>| mib.map(|mib| u64::from(mib.get()) << 20);
        let quotas = RelayQuotas {
            pair: bytes(self.pair_mib).unwrap_or(default.quotas.pair),
            sender: bytes(self.sender_mib).unwrap_or(default.quotas.sender),
            mailbox: bytes(self.mailbox_mib).unwrap_or(default.quotas.mailbox),
            total: bytes(self.total_mib).unwrap_or(default.quotas.total),
        };
        let lifetime = self.lifetime_secs.map(|secs| Duration::from_secs(secs.get().into()));
        Ok(RelayConfig {
            enabled: self.off != Some(true),
            names: self.names.clone(),
            connections: self.connections.map_or(default.connections, NonZeroU32::get),
            quotas,
            lifetime: lifetime.unwrap_or(default.lifetime),
            kib_per_second: self.kib_per_sec.unwrap_or(default.kib_per_second),
            ..default
        })
    }
}

fn is_host_and_port(name: &str) -> bool {
    name.rsplit_once(':').is_some_and(|(host, port)| {
        !host.is_empty() && !host.contains('/') && port.parse::<u16>().is_ok()
    })
}
