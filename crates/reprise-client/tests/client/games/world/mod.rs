mod mortal;
mod proxy;

use std::{
    num::NonZeroU16,
    sync::atomic::{AtomicU16, Ordering::SeqCst},
    time::Duration,
};

pub use mortal::Mortal;
pub use proxy::{Network, Proxy, with_tls};
use reprise_client::{
    Client, Config, Notice,
    games::{
        Accepted, BoardQuery, Ending, Game, Games, InputBits, Options, Progress, Recording, Verdict,
    },
};
use reprise_replay::Package;
use reprise_server::{Clock, Server};
use tempfile::TempDir;
use tokio::runtime::{self, Runtime};

use crate::support::*;

pub const DAY: Duration = Duration::from_hours(24);

/// A server with the game `walker`. Its clock and its devices' move only when they are told to.
pub struct World {
    pub time: Time,
    pub url: String,
    pub take_slot: Box<dyn Fn() -> Option<Box<dyn Send>>>,
    devices: AtomicU16,
    _runtime: Runtime,
    _folder: TempDir,
}

/// A client with games open, and a network of its own.
pub struct Device {
    pub client: Client,
    pub games: Games,
    pub game: Game,
    pub proxy: Proxy,
    pub store: Mortal,
    pub config: Config,
}

impl World {
    pub fn new() -> Self {
        Self::with(|_| {})
    }

    pub fn with(adjust: impl FnOnce(&mut reprise_server::Config)) -> Self {
        Self::serving(vec![older_walker(), walker()], adjust)
    }

    pub fn serving(games: Vec<Package>, adjust: impl FnOnce(&mut reprise_server::Config)) -> Self {
        let (folder, time) = (TempDir::new().unwrap(), Time::default());
        let clock = time.clone();
        let now = move || jiff::Timestamp::from_millisecond(clock.now().0 as i64).unwrap();
        let mut config = reprise_server::Config {
            listen: "127.0.0.1:0".parse().unwrap(),
            database: folder.path().join("test.db").display().to_string(),
            replay_slots: NonZeroU16::MIN,
            rate_limits: false,
            slot_wait: PATIENCE,
            clock: Clock::new(now),
            ..Default::default()
        };
        adjust(&mut config);
        let runtime = runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let runtime = runtime.unwrap();
        let server = runtime.block_on(Server::bind(config)).unwrap();
        for package in games {
            runtime.block_on(server.publish(package)).unwrap();
        }
        let (url, take_slot) = (format!("http://{}", server.address()), server.slot_taker());
        runtime.spawn(server.run(std::future::pending()));
        let (take_slot, devices) = (Box::new(take_slot), AtomicU16::new(100));
        Self { time, url, take_slot, devices, _runtime: runtime, _folder: folder }
    }

    pub fn config(&self) -> Config {
        let mut config = self.time.config(alice());
        config.identity = Some(identity(self.devices.fetch_add(1, SeqCst)));
        config
    }

    pub fn device(&self) -> Device {
        self.device_with(self.config())
    }

    pub fn device_with(&self, config: Config) -> Device {
        Device::open(Mortal::default(), config, Proxy::to(&self.url))
    }

    /// One that has a full stock, and no network.
    pub fn offline_device(&self) -> Device {
        self.device().gone_offline()
    }
}

impl Device {
    fn open(store: Mortal, config: Config, proxy: Proxy) -> Self {
        let client = Client::with_store(store.clone(), config.clone()).unwrap();
        let games = open_games(&client, &proxy.url);
        let game = games.game("walker").unwrap();
        Self { client, games, game, proxy, store, config }
    }

    pub fn gone_offline(self) -> Self {
        assert_eq!(self.games.stock_up(&self.game).unwrap(), 10);
        self.proxy.set(Network::Down);
        self
    }

    /// Nothing more reaches its disk, as when the process is killed.
    pub fn kill(&self) {
        self.store.die_after(0);
        self.client.close();
    }

    pub fn restart(&self) -> Self {
        self.kill();
        Self::open(self.store.revived(), self.config.clone(), self.proxy.clone())
    }

    pub fn reconnect(&self) {
        self.proxy.set(Network::Up);
        self.games.network_is_back();
    }

    pub fn record(&self, frames: u32) -> Recording {
        let mut run = self.games.start(&self.game).unwrap();
        (0..frames).for_each(|frame| run.record(u64::from(frame % 15)).unwrap());
        run
    }

    /// Returns the ticket's id.
    pub fn play(&self, frames: u32) -> String {
        let mut run = self.record(frames);
        run.submit([].into()).unwrap().expect("it was practice");
        run.ticket().unwrap().into()
    }

    /// Until a call has failed, and the line has heard of it.
    pub fn await_setback(&self) {
        await_notice(&self.client, |it| matches!(it, Notice::LinkFailed { .. }).then_some(()));
        self.await_rest();
    }

    pub fn await_rest(&self) {
        until(|| self.games.waiting().unwrap().iter().all(|run| run.progress != Progress::Sending));
    }

    /// Reads and confirms the next.
    pub fn verdict(&self) -> Verdict {
        let verdict = self.games.verdict(PATIENCE).unwrap().expect("no verdict came");
        self.games.confirm_verdict(verdict.id).unwrap();
        verdict
    }

    #[track_caller]
    pub fn accepted(&self) -> Accepted {
        match self.verdict().ending {
            Ending::Accepted(run) => run,
            other => panic!("{other:?}"),
        }
    }

    /// The ids of the runs on the board.
    pub fn board(&self) -> Vec<String> {
        let page = self.games.board("walker", "main", &BoardQuery::default()).unwrap();
        page.entries.into_iter().map(|entry| entry.run).collect()
    }

    #[track_caller]
    pub fn assert_no_runs(&self) {
        assert_eq!(self.games.waiting().unwrap(), []);
        assert_eq!(self.games.verdict(NO_WAIT).unwrap(), None);
    }
}

/// A busy machine is not taken for a network that is down.
pub fn open_games(client: &Client, url: &str) -> Games {
    let options = usual(|it: &mut Options| (it.quick_timeout, it.timeout) = (PATIENCE, PATIENCE));
    Games::open_with(client, url, options).unwrap()
}

/// It is turn-based, and has room for a long tape.
pub fn older_walker() -> Package {
    let mut older = walker();
    (older.manifest.tick_rate, older.manifest.input_bits) = (None, InputBits::new(64).unwrap());
    older.manifest.limits.max_frames = 100_000;
    older
}

pub fn walker() -> Package {
    Package::load(concat!(env!("CARGO_MANIFEST_DIR"), "/../../vectors/walker.toml")).unwrap()
}
