use std::{
    collections::BTreeMap,
    net::{Ipv4Addr, SocketAddr},
    num::NonZeroU16,
    sync::Arc,
    time::Duration,
};

use ipnet::IpNet;
use jiff::Timestamp;

use crate::{
    AllowedOrigin, BoardConfig, Rates, RelayConfig, RetentionConfig, Studio, Thresholds,
    TicketConfig, Webhook,
};

/// Milliseconds since the Unix epoch.
pub(crate) type Millis = i64;

/// One beyond the calendar reads as the calendar's nearer end.
pub(crate) fn instant(millis: Millis) -> Timestamp {
    let nearer_end = if millis < 0 { Timestamp::MIN } else { Timestamp::MAX };
    Timestamp::from_millisecond(millis).unwrap_or(nearer_end)
}

/// How a server runs. `docs/limits.md` gives the reason for each default.
#[derive(Clone)]
pub struct Config {
    /// Where the API and the site listen.
    pub listen: SocketAddr,
    /// Where `/metrics` listens, if anywhere.
    pub metrics_listen: Option<SocketAddr>,
    /// A SQLite file, as a path or a `sqlite:` URL, or a `postgres://` URL.
    pub database: String,
    /// How many replays run at a time.
    pub replay_slots: NonZeroU16,
    /// Whether requests are limited per address and per player.
    pub rate_limits: bool,
    /// What those limits are.
    pub rates: Rates,
    /// The proxies whose `X-Forwarded-For` is believed.
    pub trusted_proxies: Vec<IpNet>,
    /// The web pages that may use each game. Any may use a game that is not here.
    pub origins: BTreeMap<String, Vec<AllowedOrigin>>,
    /// Whose JSON Web Tokens sign a player in.
    pub studios: Vec<Studio>,
    /// How many tickets a player gets, and for how long.
    pub tickets: TicketConfig,
    /// How boards are filled and watched.
    pub boards: BoardConfig,
    /// Where the signals of cheating raise their flags.
    pub signals: Thresholds,
    /// Where the standings of final periods are sent.
    pub webhooks: Vec<Webhook>,
    /// The memory kept for compiled games.
    pub module_cache_bytes: u64,
    /// How long a run waits for a slot.
    pub slot_wait: Duration,
    /// The longest that a replay may take by the wall clock.
    pub backstop: Duration,
    /// The bytes of submitted runs held in memory at a time.
    pub body_bytes: u64,
    /// The bytes of large answers held in memory at a time.
    pub answer_bytes: usize,
    /// How long a client may stall in the middle of a request, or idle between two.
    pub read_timeout: Duration,
    /// How long a client may stall in reading an answer.
    pub write_timeout: Duration,
    /// How long a server that is told to stop goes on serving, while `/healthz` says that it is not
    /// ready.
    pub stop_notice: Duration,
    /// The mailboxes at `/v1/relay`.
    pub relay: RelayConfig,
    /// How long tickets, tapes and verdicts are kept.
    pub retention: RetentionConfig,
    /// For how many days telemetry's counts and rows are kept.
    pub telemetry_days: NonZeroU16,
    /// The source of every stored instant.
    pub clock: Clock,
}

impl Default for Config {
    fn default() -> Self {
        let cores = std::thread::available_parallelism().ok();
        Self {
            listen: (Ipv4Addr::LOCALHOST, 8080).into(),
            metrics_listen: None,
            database: "reprise.db".into(),
            replay_slots: cores.and_then(|n| n.try_into().ok()).unwrap_or(NonZeroU16::MIN),
            rate_limits: true,
            rates: Rates::default(),
            trusted_proxies: Vec::new(),
            origins: BTreeMap::new(),
            studios: Vec::new(),
            tickets: TicketConfig::default(),
            boards: BoardConfig::default(),
            signals: Thresholds::default(),
            webhooks: Vec::new(),
            module_cache_bytes: 256 << 20,
            slot_wait: Duration::from_millis(500),
            backstop: reprise_replay::BACKSTOP,
            body_bytes: 48 << 20,
            answer_bytes: 64 << 20,
            read_timeout: Duration::from_secs(15),
            write_timeout: Duration::from_secs(15),
            stop_notice: Duration::ZERO,
            relay: RelayConfig::default(),
            retention: RetentionConfig::default(),
            telemetry_days: const { NonZeroU16::new(30).unwrap() },
            clock: Clock::new(Timestamp::now),
        }
    }
}

/// Tells the server the time of day.
#[derive(Clone)]
pub struct Clock(Arc<dyn Fn() -> Timestamp + Send + Sync>);

impl Clock {
    /// A clock that asks `now`.
    pub fn new(now: impl Fn() -> Timestamp + Send + Sync + 'static) -> Self {
        Self(Arc::new(now))
    }

    pub(crate) fn now(&self) -> Millis {
        self.0().as_millisecond()
    }
}
