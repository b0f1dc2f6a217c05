use std::{
    net::SocketAddr,
    num::NonZeroU16,
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering},
    },
    time::Duration,
};

use jiff::Timestamp;
use reprise_replay::Package;
use reprise_server::{Clock, Config, Server};
use reqwest::{Client, Method, RequestBuilder};
use serde_json::{Value, json};
use tokio::{sync::oneshot, task::JoinHandle, time};

use super::{BOUND, Database, Reply, Scratch, TestPlayer, echo, until};

/// A running server whose clock moves only when it is told to.
pub struct TestApp {
    pub config: Config,
    pub address: SocketAddr,
    take_slot: Box<dyn Fn() -> Option<Box<dyn Send>>>,
    metrics_address: SocketAddr,
    now: Arc<AtomicI64>,
    client: Client,
    stop: Option<oneshot::Sender<()>>,
    running: JoinHandle<()>,
    scratch: Arc<Scratch>,
}

impl TestApp {
    pub async fn with_player() -> (Self, TestPlayer) {
        Self::with(vec![echo("")], |_| {}).await
    }

    pub async fn with(games: Vec<Package>, adjust: impl FnOnce(&mut Config)) -> (Self, TestPlayer) {
        Self::on(Scratch::new(), games, adjust).await
    }

    pub async fn on(
        scratch: Arc<Scratch>,
        games: Vec<Package>,
        adjust: impl FnOnce(&mut Config),
    ) -> (Self, TestPlayer) {
        let app = Self::with_no_player(scratch, games, adjust).await;
        let player = app.player("Ada").await;
        (app, player)
    }

    /// Serves what a database holds, and adds nothing.
    pub async fn reopen(scratch: Arc<Scratch>) -> Self {
        Self::with_no_player(scratch, vec![], |_| {}).await
    }

    async fn with_no_player(
        scratch: Arc<Scratch>,
        games: Vec<Package>,
        adjust: impl FnOnce(&mut Config),
    ) -> Self {
        let now = Arc::new(AtomicI64::new(1_000_000_000_000));
        let clock = now.clone();
        let any_port = "127.0.0.1:0".parse().unwrap();
        let mut config = Config {
            listen: any_port,
            metrics_listen: Some(any_port),
            database: scratch.url.clone(),
            replay_slots: NonZeroU16::new(2).unwrap(),
            rate_limits: false,
            slot_wait: BOUND,
            clock: Clock::new(move || {
                Timestamp::from_millisecond(clock.load(Ordering::SeqCst)).unwrap()
            }),
            ..Config::default()
        };
        adjust(&mut config);
        Self::start(config, games, now, scratch).await
    }

    async fn start(
        config: Config,
        games: Vec<Package>,
        now: Arc<AtomicI64>,
        scratch: Arc<Scratch>,
    ) -> Self {
        let server = Server::bind(config.clone()).await.unwrap();
        for game in games {
            server.publish(game).await.unwrap();
        }
        let (stop, stopped) = oneshot::channel();
        Self {
            config,
            address: server.address(),
            take_slot: Box::new(server.slot_taker()),
            metrics_address: server.metrics_address().unwrap(),
            now,
            client: Client::builder().timeout(BOUND).no_proxy().build().unwrap(),
            stop: Some(stop),
            running: tokio::spawn(server.run(async { drop(stopped.await) })),
            scratch,
        }
    }

    pub fn begin_shutdown(&mut self) {
        self.stop = None;
    }

    pub fn has_stopped(&self) -> bool {
        self.running.is_finished()
    }

    /// Stops, and says how long that took by a clock that jumps ahead whenever nothing is at work.
    pub async fn virtual_seconds_to_stop(&mut self) -> u64 {
        time::pause();
        let began = time::Instant::now();
        self.begin_shutdown();
        until(async || self.has_stopped()).await;
        let taken = began.elapsed();
        time::resume();
        taken.as_secs()
    }

    /// Starts again on the same database, and publishes `games`.
    pub async fn restart(mut self, games: Vec<Package>) -> Self {
        self.begin_shutdown();
        self.running.await.unwrap();
        Self::start(self.config, games, self.now, self.scratch).await
    }

    /// A second server on the same database.
    pub async fn twin(&self) -> Self {
        Self::start(self.config.clone(), vec![], self.now.clone(), self.scratch.clone()).await
    }

    pub async fn until_waiting(&self, runs: u32) {
        until(async || self.metric("waiting").await == f64::from(runs)).await;
    }

    pub fn wait(&self, time: Duration) {
        self.now.fetch_add(time.as_millis() as i64, Ordering::SeqCst);
    }

    pub fn now(&self) -> Duration {
        Duration::from_millis(self.now.load(Ordering::SeqCst) as u64)
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("http://{}{path}", self.address))
    }

    pub async fn get(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::GET, path)).await
    }

    pub async fn sign_up(&self, body: Value) -> Reply {
        Reply::to(self.request(Method::POST, "/v1/players").json(&body)).await
    }

    pub async fn player(&self, name: &str) -> TestPlayer {
        self.sign_up(json!({ "name": name })).await.expect(201).parse()
    }

    /// A board's first page, as `rank name value` lines.
    pub async fn board(&self, board: &str) -> Vec<String> {
        self.get(&format!("/v1/games/echo/boards/{board}")).await.expect(200).entries()
    }

    pub fn hold_every_slot(&self) -> Vec<Box<dyn Send>> {
        let held: Vec<_> = std::iter::from_fn(&self.take_slot).collect();
        assert_eq!(held.len(), usize::from(self.config.replay_slots.get()));
        held
    }

    pub async fn metrics(&self) -> String {
        let request = self.client.get(format!("http://{}/metrics", self.metrics_address));
        Reply::to(request).await.expect(200).text()
    }

    /// The sample `reprise_replay_{name}`.
    pub async fn metric(&self, name: &str) -> f64 {
        self.sample(&format!("reprise_replay_{name}")).await
    }

    pub async fn sample(&self, name: &str) -> f64 {
        let (metrics, prefix) = (self.metrics().await, format!("{name} "));
        let sample = metrics.lines().find_map(|line| line.strip_prefix(&prefix));
        sample.unwrap_or_else(|| panic!("no {prefix} in {metrics}")).parse().unwrap()
    }

    pub fn database(&self) -> &Database {
        &self.scratch.database
    }

    pub fn dump(&self) -> Vec<String> {
        self.database().dump()
    }
}
