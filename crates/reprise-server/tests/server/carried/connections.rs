//! The bounds on neighbours' connections, frame by frame.

use std::{num::NonZeroU32, time::Duration};

use futures_util::{FutureExt, SinkExt, StreamExt};
use reprise_node::{
    hop::Hop,
    wire::{Body, Letter, encode},
};
use reprise_seal::Envelope;
use reprise_server::Config;
use tokio::{net::TcpStream, time::timeout};
use tokio_tungstenite::{
    WebSocketStream, client_async,
    tungstenite::{Error, Message},
};

use crate::{
    relay::device::{self as relay, ALICE, BOB, CAROL, address, identity},
    util::{BOUND, TestApp},
};

struct Neighbour {
    socket: WebSocketStream<TcpStream>,
    envelope: Envelope,
}

impl Neighbour {
    /// Or the status of the refusal.
    async fn meet(app: &TestApp, who: u8) -> Result<Self, u16> {
        let stream = TcpStream::connect(app.address).await.unwrap();
        stream.set_nodelay(true).unwrap();
        let socket = match client_async(format!("ws://{}/v1/courier", app.address), stream).await {
            Err(Error::Http(refusal)) => return Err(refusal.status().as_u16()),
            upgraded => upgraded.unwrap().0,
        };
        let server = app.get("/v1/server").await.field("address").parse().unwrap();
        let mut met = Self { socket, envelope: Envelope::between(&identity(who), server) };
        met.socket.feed(Message::binary(Hop::Meet(address(who)).encode())).await.unwrap();
        met.say(Hop::Hello { is_answer: false, challenge: 1, carries: true, last_resort: &[] })
            .await;
        for _meet_and_hello in 0..2 {
            assert!(met.next().await.is_binary());
        }
        Ok(met)
    }

    fn frame(&self, hop: Hop) -> Message {
        let letter = Letter { controls: vec![], body: Body::Hop(hop) };
        Message::binary(self.envelope.wrap(&encode(&letter)))
    }

    async fn say(&mut self, hop: Hop<'_>) {
        self.socket.send(self.frame(hop)).await.unwrap();
    }

    /// It is nobody's packet, and is answered all the same.
    async fn hand_over(&mut self, bytes: usize) {
        self.say(Hop::Mail { tag: 1, from: address(CAROL), packet: &vec![0; bytes] }).await;
    }

    /// Frames that need a commit, and a ping, in one write. A pong shows that all have been read.
    async fn ping_behind(&mut self, frames: u64) {
        for tag in 0..frames {
            self.socket.feed(self.frame(Hop::Took { tag })).await.unwrap();
        }
        self.socket.send(Message::Ping(Default::default())).await.unwrap();
    }

    async fn next(&mut self) -> Message {
        timeout(BOUND, self.socket.next()).await.unwrap().unwrap().unwrap()
    }

    /// By the time that the server has gone round its connections several times.
    async fn has_heard_nothing(&mut self, app: &TestApp) -> bool {
        for _ in 0..10 {
            app.get("/livez").await.expect(200);
        }
        self.socket.next().now_or_never().is_none()
    }
}

async fn serve(adjust: impl FnOnce(&mut Config)) -> TestApp {
    let adjust = |config: &mut Config| {
        config.relay.ping_interval = Duration::from_hours(1);
        adjust(config);
    };
    TestApp::with(vec![], adjust).await.0
}

#[tokio::test]
async fn neighbours_and_the_relays_devices_share_one_bound_on_connections() {
    let app = serve(|config| config.relay.connections = 2).await;
    let _alice = Neighbour::meet(&app, ALICE).await.unwrap();
    let _bob = relay::Device::log_in(&app, BOB).await;
    assert_eq!(Neighbour::meet(&app, CAROL).await.err(), Some(503));
    assert_eq!(relay::Device::dial(&app).await.err(), Some(503));
}

#[tokio::test]
async fn a_neighbour_past_the_relays_rate_is_not_read_while_another_is() {
    let app = serve(|config| {
        (config.rate_limits, config.relay.kib_per_second) = (true, NonZeroU32::MIN);
    })
    .await;
    let mut alice = Neighbour::meet(&app, ALICE).await.unwrap();
    alice.hand_over(300 << 10).await;
    assert!(alice.next().await.is_binary());
    alice.hand_over(1).await;

    let mut bob = Neighbour::meet(&app, BOB).await.unwrap();
    bob.hand_over(1).await;
    assert!(bob.next().await.is_binary());
    assert!(alice.has_heard_nothing(&app).await);
}

#[tokio::test]
async fn a_neighbours_frame_of_over_1280_kib_is_not_looked_at() {
    let app = serve(|_| {}).await;
    for (bytes, reason) in [(1_280 << 10, "malformed"), ((1_280 << 10) + 1, "too_large")] {
        let mut alice = Neighbour::meet(&app, ALICE).await.unwrap();
        alice.socket.send(Message::binary(vec![0; bytes])).await.unwrap();
        let Message::Close(Some(close)) = alice.next().await else { panic!("it stayed open") };
        assert_eq!(close.reason.as_str(), reason);
    }
}

#[tokio::test]
async fn while_the_database_waits_32_batches_of_256_kib_are_read_and_no_more() {
    /// A short frame counts as 4 KiB.
    const FULL_BATCH: u64 = 64;
    let app = serve(|_| {}).await;
    let mut neighbours = Vec::new();
    for who in 1..=33 {
        neighbours.push(Neighbour::meet(&app, who).await.unwrap());
    }
    let [full, others @ .., last] = &mut neighbours[..] else { unreachable!() };

    let lock = app.database().lock();
    full.ping_behind(FULL_BATCH).await;
    for other in others {
        // The ping counts too, and the pong goes out with the read after it.
        other.ping_behind(FULL_BATCH - 2).await;
        assert!(other.next().await.is_pong());
    }
    last.ping_behind(1).await;
    assert!(full.has_heard_nothing(&app).await, "its batch was too long");
    assert!(last.has_heard_nothing(&app).await, "there were too many batches");

    drop(lock);
    assert!(full.next().await.is_pong() && last.next().await.is_pong());
}
