use std::{
    ops::Deref,
    sync::atomic::{AtomicU8, Ordering},
    thread,
    time::{Duration, Instant},
};

use reprise_client::{
    Address, Carry, Carrying, Client, Clock, Config, Identity, Message, Named, Notice, Outcome,
    Timestamp,
    link::{Link, LinkInfo, Task},
};
use reprise_protocol::{self as protocol, Letter, Verdict};
use reqwest::Method;
use serde_json::{Value, json};

use crate::util::{Reply, TestApp, TestPlayer, Ticket, until};

/// A client whose clock starts at the server's.
pub struct Device {
    client: Client,
    pub identity: Identity,
    pub server: Address,
}

/// Two devices are neighbours until it is dropped.
pub struct Meeting([Link; 2]);

/// A run of the echo game, as a sealed message holds it.
pub fn run_of(ticket: &Ticket, inputs: &[i64]) -> protocol::Run {
    let Ticket { id, version, .. } = ticket.clone();
    protocol::Run {
        ticket: protocol::Ticket { id, game: "echo".into(), version, seed: 0, expires_at: 0 },
        frames: inputs.len() as u32,
        tape: inputs.iter().flat_map(|input| input.to_le_bytes()).collect(),
        claimed: Default::default(),
        timeline: Vec::new(),
    }
}

pub fn url(app: &TestApp) -> String {
    format!("http://{}", app.address)
}

impl Device {
    pub async fn new(app: &TestApp) -> Self {
        Self::with(app, |_| {}).await
    }

    pub async fn carrier(app: &TestApp) -> Self {
        Self::with(app, |config| config.carry = Some(Carry::default())).await
    }

    pub async fn of(app: &TestApp, player: &TestPlayer) -> Self {
        let device = Self::new(app).await;
        device.bind(app, player).await.expect(201);
        device
    }

    /// Bound, and with the server's key package from a visit of its own.
    pub async fn once_online(app: &TestApp, player: &TestPlayer) -> Self {
        let device = Self::of(app, player).await;
        device.visit(app).await.stop();
        device
    }

    pub async fn with(app: &TestApp, adjust: impl FnOnce(&mut Config)) -> Self {
        static MADE: AtomicU8 = AtomicU8::new(1);
        let identity = Identity::from_secret([MADE.fetch_add(1, Ordering::Relaxed); 32]);
        let (start, started) = (Timestamp(app.now().as_millis() as u64), Instant::now());
        let mut config = Config::default();
        config.identity = Some(identity.clone());
        config.clock = Clock::new(move || start.after(started.elapsed()));
        // Longer than a test waits, so that none passes by a retry unless it asks for them.
        config.delivery.ack_timeout = Duration::from_hours(1);
        config.delivery.custody_patience = Duration::from_hours(1);
        adjust(&mut config);
        let server = app.get("/v1/server").await.field("address").parse().unwrap();
        Self { client: Client::in_memory(config).unwrap(), identity, server }
    }

    pub fn binding_path(&self) -> String {
        format!("/v1/players/me/devices/{}", self.address())
    }

    /// The body of a request to bind it, signed now.
    pub fn binding(&self, app: &TestApp, server: Address, player: &TestPlayer) -> Value {
        let signed_at = app.now().as_millis() as i64;
        let parts = [&server.to_bytes()[..], &signed_at.to_be_bytes(), player.id.as_bytes()];
        let signature = hex::encode(self.identity.sign("device binding 1", &parts).0);
        json!({ "signature": signature, "signed_at": signed_at })
    }

    pub async fn bind(&self, app: &TestApp, player: &TestPlayer) -> Reply {
        self.bind_with(app, player, &self.binding(app, self.server, player)).await
    }

    pub async fn bind_with(&self, app: &TestApp, player: &TestPlayer, body: &Value) -> Reply {
        Reply::to(player.request(app, Method::PUT, &self.binding_path()).json(body)).await
    }

    pub async fn unbind(&self, app: &TestApp, player: &TestPlayer) -> Reply {
        Reply::to(player.request(app, Method::DELETE, &self.binding_path())).await
    }

    pub fn send_run(&self, run: protocol::Run) {
        self.send(self.server, Message::new(Letter::Run(run).encode()).unordered()).unwrap();
    }

    pub async fn play(&self, app: &TestApp, player: &TestPlayer, inputs: &[i64]) -> Ticket {
        let ticket = player.ticket(app, "echo").await;
        self.send_run(run_of(&ticket, inputs));
        ticket
    }

    pub async fn visit(&self, app: &TestApp) -> Task {
        let link = self.use_server(&url(app)).unwrap();
        self.until_notice(|notice| *notice == Notice::ServerReady { server: self.server }).await;
        link
    }

    /// Visits the server until it has handed over all that it had, and holds `replies` instead.
    pub async fn deliver(&self, app: &TestApp, replies: usize) {
        while self.notice(Duration::ZERO).unwrap().is_some() {}
        let link = self.use_server(&url(app)).unwrap();
        self.until_notice(|notice| *notice == Notice::Carrying(Carrying::HandedOver)).await;
        self.until_carrying(replies).await;
        link.stop();
    }

    pub fn meet(&self, other: &Self) -> Meeting {
        let link =
            |here: &Self, there: &Self| here.attach(LinkInfo::to(there.address().peer())).unwrap();
        let [ours, theirs] = [link(self, other), link(other, self)];
        for (from, to) in [(ours.clone(), theirs.clone()), (theirs.clone(), ours.clone())] {
            thread::spawn(move || {
                while from.take(Duration::MAX).and_then(|all| to.deliver(all)).is_ok() {}
            });
        }
        Meeting([ours, theirs])
    }

    /// Meets a carrier until that holds a message of this device's.
    pub async fn hand_to(&self, carrier: &Self) {
        let _meeting = self.meet(carrier);
        self.until_notice(|notice| matches!(notice, Notice::Held { .. })).await;
    }

    pub async fn verdict_from(&self, carrier: &Self) -> Verdict {
        let _meeting = self.meet(carrier);
        self.verdict().await
    }

    pub async fn outcome(&self) -> Outcome {
        until(async || self.has_settled()).await;
        let event = self.settled(Duration::ZERO).unwrap().unwrap();
        self.confirm_settled(event.id).unwrap();
        event.outcome
    }

    pub async fn verdict(&self) -> Verdict {
        let outcome = self.outcome().await;
        let (Outcome::Delivered { answer } | Outcome::Rejected { answer }) = &outcome else {
            panic!("{outcome:?}");
        };
        let verdict = Verdict::decode(answer).unwrap();
        let is_unjudged = matches!(&verdict, Verdict::Refused { code, .. }
            if ["not_your_ticket", "invalid_input"].contains(&&**code));
        assert_eq!(outcome.is_delivered(), !is_unjudged);
        verdict
    }

    pub fn has_settled(&self) -> bool {
        self.settled(Duration::ZERO).unwrap().is_some()
    }

    pub async fn until_carrying(&self, packets: usize) {
        until(async || self.stats().unwrap().carrying.count == packets).await;
    }

    pub async fn until_notice(&self, is_it: impl Fn(&Notice) -> bool) {
        until(async || self.notice(Duration::ZERO).unwrap().is_some_and(|it| is_it(&it))).await;
    }
}

impl Deref for Device {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Drop for Meeting {
    fn drop(&mut self) {
        self.0.iter().for_each(Link::close);
    }
}
