use std::{io, net::SocketAddr, sync::Arc};

use reprise_replay::{ModuleError, Package, Sandbox, SandboxError};
use tokio::{sync::watch, time::sleep};

use crate::{
    Config, StoreError, WebhookError, Workbench,
    app::App,
    boards::{self, Live},
    carried::{self, Courier},
    games::{self, Catalog, Origin, Press},
    health::Health,
    http::{self, AnswerBytes, DRAIN, Listener, RateLimits},
    ingest::{self, Ingest},
    integrity,
    keys::Keys,
    metrics::{self, Metrics},
    operator,
    players::Hasher,
    quota::Quota,
    relay::{self, Relay},
    retention,
    runs::{Slots, Turns},
    store::Store,
    webhooks,
};

/// A server that has opened its database and its sockets, and does not answer yet.
pub struct Server {
    app: Arc<App>,
    listener: Listener,
    metrics_listener: Option<Listener>,
    workbench: Option<Workbench>,
}

/// Why a server cannot start, or cannot take a game.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum ServerError {
    #[error("cannot listen on {0}: {1}")]
    Listen(SocketAddr, io::Error),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Sandbox(#[from] SandboxError),
    #[error(transparent)]
    Module(#[from] ModuleError),
    #[error("cannot use the key for receipts: {0}")]
    Key(#[from] reprise_receipt::KeyError),
    #[error("the webhook of {game}'s board {board:?}: {fault}")]
    Webhook { game: String, board: String, fault: WebhookError },
    #[error("cannot set up the metrics: {0}")]
    Metrics(#[from] prometheus::Error),
    #[error("the operating system gave no randomness: {0}")]
    Random(#[from] getrandom::Error),
}

impl Server {
    /// Opens the sockets and the database, creating and migrating it as needed.
    pub async fn bind(config: Config) -> Result<Self, ServerError> {
        let listen = |address| {
            Listener::bind(address, &config).map_err(|error| ServerError::Listen(address, error))
        };
        let listener = listen(config.listen)?;
        let metrics_listener = config.metrics_listen.map(listen).transpose()?;

        let slots = Slots::new(config.replay_slots, config.slot_wait);
        let queue = slots.clone();
        let store = Store::open(&config.database, move || queue.has_backlog())?;
        let metrics = Metrics::new()?;
        let sandbox = Sandbox::new(config.replay_slots.get())?;
        let compilations = metrics.compilations.clone();
        let keys = Keys::load(&store, config.clock.now()).await?;
        let app = App {
            courier: Courier::new(keys.identity.clone()),
            keys,
            catalog: Catalog::new(store.clone(), sandbox, config.module_cache_bytes, compilations),
            press: Press::default(),
            slots,
            turns: Turns::default(),
            body_bytes: Quota::new(config.body_bytes, config.body_bytes / 4),
            answer_bytes: AnswerBytes::new(config.answer_bytes),
            live: Live::new(&config),
            rate_limits: RateLimits::new(&config),
            hasher: Hasher::new()?,
            relay: Relay::new(&config),
            ingest: Ingest::default(),
            health: Health::default(),
            config,
            store,
            metrics,
        };
        Ok(Self { app: Arc::new(app), listener, metrics_listener, workbench: None })
    }

    /// Checks and compiles a game, and makes it that game's newest version, with the same boards.
    /// A version that the server has had before does not replace one that the operator published
    /// or rolled back to over the API. Returns the version that is now the newest.
    pub async fn publish(&self, package: Package) -> Result<String, ServerError> {
        games::publish_files(&self.app, package, Origin::Named).await
    }

    /// Like [`publish`](Self::publish), but no version of it replaces the operator's.
    pub async fn publish_bundled(&self, package: Package) -> Result<String, ServerError> {
        games::publish_files(&self.app, package, Origin::Bundled).await
    }

    /// Makes it a server to develop a game on, whose site reloads and does not work offline.
    pub fn workbench(&mut self) -> Workbench {
        self.workbench.get_or_insert_with(|| Workbench::new(self.app.clone())).clone()
    }

    /// Fails if a webhook names a board that will never have a final period. Publish games first.
    pub async fn check_webhooks(&self) -> Result<(), ServerError> {
        webhooks::check(&self.app).await
    }

    /// Makes the operator's token if the database has none yet. It cannot be read again.
    pub async fn first_operator_token(&self) -> Result<Option<String>, ServerError> {
        operator::first_token(&self.app).await
    }

    /// Where the API and the site listen.
    pub fn address(&self) -> SocketAddr {
        self.listener.address()
    }

    /// Where `/metrics` listens.
    pub fn metrics_address(&self) -> Option<SocketAddr> {
        self.metrics_listener.as_ref().map(Listener::address)
    }

    /// For tests: each call takes a free replay slot, until what it returns is dropped.
    #[doc(hidden)]
    pub fn slot_taker(&self) -> impl Fn() -> Option<Box<dyn Send>> + use<> {
        let slots = self.app.slots.clone();
        move || Some(Box::new(slots.try_take()?))
    }

    /// Answers for ever, and does none of the work that nobody asked for, such as deleting what has
    /// expired. It is for looking at a database whose own settings are not known.
    pub async fn answer_only(self) {
        let (_never, stopping) = watch::channel(false);
        self.listener.serve(http::router(self.app), stopping).await;
    }

    /// Answers until `shutdown` resolves and its notice is over, then finishes the requests that it has begun.
    pub async fn run(self, shutdown: impl Future<Output = ()>) {
        let Self { app, listener, metrics_listener, workbench } = self;
        let (stop, stopping) = watch::channel(false);
        let router = match workbench {
            Some(workbench) => workbench.routes().fallback_service(http::router(app.clone())),
            None => http::router(app.clone()),
        };
        let api = listener.serve(router, stopping.clone());
        let carried = async {
            let mut stopped = stopping.clone();
            let overdue = async {
                let _ = stopped.wait_for(|&stop| stop).await;
                sleep(DRAIN).await;
            };
            tokio::select! {
                () = carried::work(&app, stopping.clone()) => {}
                () = overdue => tracing::warn!("stopping with carried runs still claimed"),
            }
        };
        let metrics = async {
            if let Some(listener) = metrics_listener {
                listener.serve(metrics::router(app.clone()), stopping.clone()).await;
            }
        };
        let shutdown = async {
            shutdown.await;
            app.health.announce_stop();
            sleep(app.config.stop_notice).await;
        };
        let signal = async {
            tokio::select! {
                () = shutdown => stop.send_replace(true),
                never = app.rate_limits.forget_the_idle() => match never {},
                never = app.store.pass_rings_forever() => match never {},
                never = boards::keep_up_forever(&app) => match never {},
                never = integrity::sweep_forever(&app) => match never {},
                never = webhooks::deliver_forever(&app) => match never {},
                never = relay::sweep_forever(&app) => match never {},
                never = retention::sweep_forever(&app) => match never {},
                never = ingest::sweep_forever(&app) => match never {},
            };
            app.live.stop();
            app.relay.stop().await;
        };
        tokio::join!(api, carried, metrics, signal);
    }
}
