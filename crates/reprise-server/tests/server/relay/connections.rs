use std::{num::NonZeroU32, time::Duration};

use futures_util::{SinkExt, StreamExt};
use reprise_node::hop::{Hop, MAX_PACKET_BYTES};
use tokio::{io::AsyncReadExt, net::TcpStream};
use tokio_tungstenite::tungstenite::Message;

use super::{device::*, metric, relay, relay_with};
use crate::util::until;

const LARGE: &[u8] = &[0; 64 << 10];

#[tokio::test]
async fn a_socket_outlasts_the_timeouts_of_requests() {
    let mut app = relay().await;
    app.config.read_timeout = Duration::from_millis(500);
    let app = app.restart(vec![]).await;
    let mut alice = Device::log_in(&app, ALICE).await;
    let mut idle = TcpStream::connect(app.address).await.unwrap();
    assert_eq!(idle.read(&mut [0]).await.unwrap(), 0);
    alice.deposit(BOB, b"hello").await.unwrap();
}

#[tokio::test]
async fn a_device_that_answers_pings_stays_and_a_silent_one_is_closed() {
    let app = relay_with(|config| config.relay.ping_interval = Duration::from_millis(300)).await;
    let (_silent, mut alice) = (Device::log_in(&app, BOB).await, Device::log_in(&app, ALICE).await);
    for _ in 0..5 {
        assert!(alice.socket.next().await.unwrap().unwrap().is_ping());
    }
    alice.deposit(CAROL, b"hello").await.unwrap();
    drop(alice);
    until(async || metric(&app, "closed_total{reason=\"silent\"}").await == 1.0).await;
}

#[tokio::test]
async fn connections_are_bounded_in_all_and_for_each_address_and_the_api_still_answers() {
    for (rate_limits, connections) in [(false, 2), (true, 32)] {
        let app = relay_with(|config| {
            (config.rate_limits, config.relay.connections) = (rate_limits, connections);
        })
        .await;
        let (alice, _bob) = (Device::log_in(&app, ALICE).await, Device::log_in(&app, BOB).await);
        assert_eq!(Device::dial(&app).await.err(), Some(503));
        app.get("/healthz").await.expect(200);
        drop(alice);
        until(async || metric(&app, "connections").await == 1.0).await;
        Device::log_in(&app, CAROL).await;
    }
}

#[tokio::test]
async fn only_so_many_connections_may_have_had_a_large_packet() {
    let app = relay_with(|config| config.rate_limits = true).await;
    let mut holders = Vec::new();
    for who in 10..26 {
        let mut holder = Device::log_in(&app, who).await;
        holder.deposit(BOB, LARGE).await.unwrap();
        holders.push(holder);
    }
    let mut alice = Device::log_in(&app, ALICE).await;
    for n in 0..4 {
        alice.deposit(CAROL, &[n; 17 << 10]).await.unwrap();
    }
    alice.offer(1, CAROL, HOUR, LARGE).await;
    assert_eq!(alice.closed().await, "busy");
    Device::log_in(&app, 4).await.deposit(BOB, b"short").await.unwrap();
    assert_eq!(Device::log_in(&app, BOB).await.take().await, b"short");

    drop((holders, alice));
    until(async || metric(&app, "connections").await == 0.0).await;
    assert_eq!(Device::log_in(&app, BOB).await.take().await, LARGE);
}

#[tokio::test]
async fn an_idle_connection_gives_up_a_place_for_large_packets_when_they_are_scarce() {
    let app = relay_with(|config| {
        (config.rate_limits, config.relay.ping_interval) = (true, Duration::from_millis(500));
    })
    .await;
    let mut holders = tokio::task::JoinSet::new();
    for who in 10..19 {
        let mut holder = Device::log_in(&app, who).await;
        holder.deposit(BOB, LARGE).await.unwrap();
        holders.spawn(async move { holder.closed().await });
    }
    assert_eq!(holders.join_next().await.unwrap().unwrap(), "busy");
}

#[tokio::test]
async fn what_is_no_frame_of_a_device_closes_the_connection_after_the_earlier_answers() {
    let app = relay().await;
    for (message, reason) in [
        (Message::text("hello"), "malformed"),
        (Message::binary(&[9, 9, 9][..]), "malformed"),
        (Message::binary(Hop::Challenge([0; 32]).encode()), "malformed"),
        (Message::binary(vec![0; 2 * MAX_PACKET_BYTES]), "too_large"),
    ] {
        let mut alice = Device::log_in(&app, ALICE).await;
        alice.offer(1, BOB, HOUR, b"hello").await;
        alice.socket.send(message).await.unwrap();
        alice.answer(1).await.unwrap();
        assert_eq!(alice.closed().await, reason);
    }
}

#[tokio::test]
async fn shutting_down_tells_every_device_and_waits_for_none() {
    let mut app = relay().await;
    let (mut alice, mut nameless) =
        (Device::log_in(&app, ALICE).await, Device::dial(&app).await.unwrap());
    app.begin_shutdown();
    assert_eq!([alice.closed().await, nameless.closed().await], ["stopping"; 2]);
    until(async || app.has_stopped()).await;
}

#[tokio::test]
async fn shutting_down_first_answers_the_deposits_that_were_read() {
    let mut app = relay().await;
    let (mut alice, mut idle) =
        (Device::log_in(&app, ALICE).await, Device::log_in(&app, BOB).await);
    let lock = app.database().lock();
    let deposit = Hop::Deposit { tag: 1, to: address(CAROL), lifetime_s: HOUR, packet: b"hello" };
    // In one write, so that the pong shows that the deposit has been read.
    alice.socket.feed(Message::binary(deposit.encode())).await.unwrap();
    alice.socket.send(Message::Ping(Default::default())).await.unwrap();
    assert!(alice.socket.next().await.unwrap().unwrap().is_pong());

    app.begin_shutdown();
    assert_eq!(idle.closed().await, "stopping");
    drop(lock);
    alice.answer(1).await.unwrap();
    assert_eq!(alice.closed().await, "stopping");
}

#[tokio::test]
async fn a_stop_gives_up_on_a_socket_after_10_s() {
    /// For the device to close its side, which this one does not.
    const LINGER: u64 = 2;
    let mut app = relay_with(|config| {
        (config.rate_limits, config.relay.kib_per_second) = (true, NonZeroU32::MIN);
    })
    .await;
    // Its connection is then busy paying for that, for a quarter of an hour.
    let mut alice = Device::log_in(&app, ALICE).await;
    alice.deposit(BOB, &vec![0; 900 << 10]).await.unwrap();
    assert_eq!(app.virtual_seconds_to_stop().await, 10 + LINGER);
    assert_eq!(alice.closed().await, "stopping");
}

#[tokio::test]
async fn the_manual_names_every_metric_and_label() {
    let manual = include_str!("../../../../../docs/relay.md");
    let metrics = relay().await.metrics().await;
    let samples: Vec<_> =
        metrics.lines().filter_map(|line| line.strip_prefix("reprise_relay_")).collect();
    assert_eq!(samples.len(), 24);
    for sample in samples {
        let name = sample.split(['{', ' ']).next().unwrap();
        assert!(manual.contains(&format!("`{name}")), "{name}");
        let label = sample.split('"').nth(1);
        assert!(label.is_none_or(|label| manual.contains(&format!("`{label}`"))), "{sample}");
    }
}
