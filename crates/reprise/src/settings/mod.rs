//! A setting is a flag, a variable and a key of the config file, and they win in that order. Those
//! with a structure are only in the file.

mod access;
mod relay;
mod retention;
mod signals;
mod tickets;
mod webhooks;

use std::{
    collections::BTreeMap,
    fs::File,
    net::SocketAddr,
    num::{NonZeroU16, NonZeroU32},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::Result;
use clap::{ValueEnum, builder::BoolishValueParser};
use reprise_replay::{Fault, read_toml};
use reprise_server::{AllowedOrigin, Config, Rates};
use serde::Deserialize;

use self::{
    access::{Proxy, StudioSettings},
    relay::RelaySettings,
    retention::RetentionSettings,
    signals::SignalSettings,
    tickets::TicketSettings,
    webhooks::WebhookSettings,
};

/// Each slot reserves 8 GiB of address space, and a machine has only so much.
const MAX_SLOTS: u16 = 1_024;

#[derive(Default, clap::Args, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Where the API and the site listen [default: 127.0.0.1:8080]
    #[arg(long, env = "REPRISE_LISTEN", value_name = "ADDR")]
    listen: Option<SocketAddr>,

    /// Where /metrics listens [default: nowhere]
    #[arg(long, env = "REPRISE_METRICS_LISTEN", value_name = "ADDR")]
    metrics_listen: Option<SocketAddr>,

    /// A SQLite file, created if need be, or a postgres:// URL [default: reprise.db]
    #[arg(long, env = "REPRISE_DATABASE", hide_env_values = true, value_name = "PATH_OR_URL")]
    database: Option<String>,

    /// Publish this game at start; may be repeated [default: the bundled games]
    #[arg(long = "game", env = "REPRISE_GAME", value_name = "GAME_TOML")]
    pub games: Vec<PathBuf>,

    /// How many replays run at a time [default: the number of cores]
    #[arg(long, env = "REPRISE_REPLAY_SLOTS", value_name = "N")]
    replay_slots: Option<NonZeroU16>,

    /// Limit no address and no player
    #[arg(
        long, env = "REPRISE_NO_RATE_LIMITS", value_name = "BOOL", num_args = 0..=1,
        require_equals = true, default_missing_value = "true",
        value_parser = BoolishValueParser::new(), hide_possible_values = true,
    )]
    no_rate_limits: Option<bool>,

    /// Believe X-Forwarded-For from this address or network; may be repeated [default: none]
    #[arg(
        long = "trusted-proxy",
        env = "REPRISE_TRUSTED_PROXY",
        value_name = "CIDR",
        value_delimiter = ','
    )]
    trusted_proxies: Vec<Proxy>,

    #[arg(skip)]
    rates: Rates,

    #[arg(skip)]
    origins: BTreeMap<String, Vec<AllowedOrigin>>,

    #[arg(skip)]
    studios: Vec<StudioSettings>,

    #[arg(skip)]
    webhooks: Vec<WebhookSettings>,

    /// The memory kept for compiled games [default: 256]
    #[arg(long, env = "REPRISE_MODULE_CACHE_MIB", value_name = "N")]
    module_cache_mib: Option<NonZeroU32>,

    /// For how many days telemetry's counts and rows are kept [default: 30]
    #[arg(long, env = "REPRISE_TELEMETRY_DAYS", value_name = "N")]
    telemetry_days: Option<NonZeroU16>,

    /// How long to go on serving after SIGTERM, while /healthz answers 503 [default: 0]
    #[arg(long, env = "REPRISE_STOP_NOTICE_SECS", value_name = "N")]
    stop_notice_secs: Option<u8>,

    /// How logs are written to standard error; RUST_LOG sets their level [default: text]
    #[arg(long, env = "REPRISE_LOG_FORMAT", value_name = "FORMAT")]
    pub log_format: Option<LogFormat>,

    #[command(flatten)]
    tickets: TicketSettings,

    #[command(flatten)]
    relay: RelaySettings,

    #[command(flatten)]
    signals: SignalSettings,

    #[command(flatten)]
    retention: RetentionSettings,
}

#[derive(Clone, Copy, ValueEnum, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogFormat {
    Text,
    Json,
}

/// How the commands that work beside a server find its database.
#[derive(clap::Args)]
pub struct Database {
    /// The server's SQLite file or postgres:// URL [default: reprise.db]
    #[arg(
        long,
        global = true,
        env = "REPRISE_DATABASE",
        hide_env_values = true,
        value_name = "PATH_OR_URL"
    )]
    database: Option<String>,

    /// The server's config file, to find the database by
    #[arg(long, global = true, env = "REPRISE_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
}

impl Database {
    pub fn config(self) -> Result<Config> {
        let settings = Settings { database: self.database, ..Settings::default() };
        Ok(settings.over(self.config.as_deref())?.config()?)
    }
}

impl Settings {
    /// Takes from a config file whatever is not set yet.
    pub fn over(self, config_file: Option<&Path>) -> Result<Self> {
        let Some(path) = config_file else { return Ok(self) };
        let file = read_toml(path, File::open(path), |file: Self| {
            let file = file.relative_to(path.parent().unwrap_or(Path::new("")));
            // Checked alone, while a fault can still be given its line.
            file.config().map(|_| file)
        })?;
        Ok(Self {
            listen: self.listen.or(file.listen),
            metrics_listen: self.metrics_listen.or(file.metrics_listen),
            database: self.database.or(file.database),
            games: if self.games.is_empty() { file.games } else { self.games },
            replay_slots: self.replay_slots.or(file.replay_slots),
            no_rate_limits: self.no_rate_limits.or(file.no_rate_limits),
            trusted_proxies: if self.trusted_proxies.is_empty() {
                file.trusted_proxies
            } else {
                self.trusted_proxies
            },
            rates: file.rates,
            origins: file.origins,
            studios: file.studios,
            webhooks: file.webhooks,
            module_cache_mib: self.module_cache_mib.or(file.module_cache_mib),
            telemetry_days: self.telemetry_days.or(file.telemetry_days),
            stop_notice_secs: self.stop_notice_secs.or(file.stop_notice_secs),
            log_format: self.log_format.or(file.log_format),
            tickets: self.tickets.over(file.tickets),
            relay: self.relay.over(file.relay),
            retention: self.retention.over(file.retention),
            signals: self.signals.over(file.signals),
        })
    }

    /// Paths in the file are relative to it, so that it means the same from any folder.
    fn relative_to(mut self, folder: &Path) -> Self {
        for game in &mut self.games {
            *game = folder.join(&game);
        }
        self.studios.iter_mut().for_each(|studio| studio.resolve_in(folder));
        if let Some(database) = self.database.as_mut().filter(|database| !database.contains(':')) {
            *database = folder.join(&database).display().to_string();
        }
        self
    }

    pub fn config(&self) -> Result<Config, Fault> {
        let default = Config::default();
        let replay_slots = self.replay_slots.unwrap_or(default.replay_slots);
        if replay_slots.get() > MAX_SLOTS {
            return Err(Fault::at(
                "replay_slots",
                format!("replay slots are limited to {MAX_SLOTS}"),
            ));
        }
        let cache_bytes = self.module_cache_mib.map(|mib| u64::from(mib.get()) << 20);
        Ok(Config {
            listen: self.listen.unwrap_or(default.listen),
            metrics_listen: self.metrics_listen,
            database: self.database.clone().unwrap_or(default.database),
            replay_slots,
            rate_limits: self.no_rate_limits != Some(true),
            rates: self.rates,
            trusted_proxies: self.trusted_proxies.iter().map(|proxy| proxy.0).collect(),
            origins: self.origins.clone(),
            studios: load_each("studios", &self.studios, StudioSettings::load)?,
            webhooks: load_each("webhooks", &self.webhooks, WebhookSettings::load)?,
            tickets: self.tickets.config()?,
            module_cache_bytes: cache_bytes.unwrap_or(default.module_cache_bytes),
            relay: self.relay.config()?,
            retention: self.retention.config(),
            signals: self.signals.config(),
            telemetry_days: self.telemetry_days.unwrap_or(default.telemetry_days),
            stop_notice: Duration::from_secs(self.stop_notice_secs.unwrap_or(0).into()),
            ..default
        })
    }
}

fn load_each<S, T>(key: &str, list: &[S], load: fn(&S) -> Result<T>) -> Result<Vec<T>, Fault> {
    let load =
        |(index, each)| load(each).map_err(|cause| Fault::at(format!("{key}.{index}"), cause));
    list.iter().enumerate().map(load).collect()
}
