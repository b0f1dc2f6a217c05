//! What the server will not take or keep.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use reprise_client::{Failure, Message, Outcome};
use reprise_node::{
    hop::Hop,
    wire::{Body, Letter as Wrapped, decode, encode},
};
use reprise_protocol::Letter;
use reprise_seal::Envelope;
use tokio::net::TcpStream;
use tokio_tungstenite::{client_async, tungstenite::Message as Frame};

use super::{device::*, *};
use crate::util::echo;

#[tokio::test]
async fn anything_but_a_run_is_rejected() {
    let (app, ada) = TestApp::with_player().await;
    let device = Device::with(&app, |config| config.delivery.max_message_bytes = 2 << 20).await;
    device.bind(&app, &ada).await.expect(201);
    device.visit(&app).await;

    for payload in [b"hello".to_vec(), Vec::new(), Letter::Tickets(Vec::new()).encode()] {
        device.send(device.server, Message::new(payload)).unwrap();
        assert_eq!(refused(device.verdict().await), "invalid_input");
    }
    let is_too_large = |it| matches!(it, Outcome::Failed { reason: Failure::TooLarge, .. });
    device.send(device.server, Message::new(vec![0; (1 << 20) + 1])).unwrap();
    assert!(is_too_large(device.outcome().await));
    device.send_reader(device.server, &b"a file"[..], Message::new("its note")).unwrap();
    assert!(is_too_large(device.outcome().await));

    // The same key package in the same second would be taken for a replay.
    app.wait(Duration::from_secs(1));
    let group = device.create_group(&[device.server]).unwrap();
    until(async || device.groups().unwrap()[0].members.len() == 2).await;
    device.send(group, Message::new("to all")).unwrap();
    let answer = b"not a member of the group".into();
    assert_eq!(device.outcome().await, Outcome::Rejected { answer });
    assert_eq!((rows(&app, "courier_key_packages"), rows(&app, "courier_queue")), (1, 0));
}

#[tokio::test]
async fn a_neighbour_can_speak_in_no_name_but_its_own_and_junk_is_not_stored() {
    let (app, ada) = TestApp::with_player().await;
    let (victim, stranger) = (Device::once_online(&app, &ada).await, Device::new(&app).await);
    let envelope = Envelope::between(&stranger.identity, stranger.server);
    let wrap =
        |hop: Hop| envelope.wrap(&encode(&Wrapped { controls: vec![], body: Body::Hop(hop) }));
    let hello =
        wrap(Hop::Hello { is_answer: false, challenge: 1, carries: true, last_resort: &[] });
    let own = envelope.wrap(&encode(&Wrapped { controls: vec![], body: Body::Nothing }));
    let forged = wrap(Hop::Mail { tag: 7, from: victim.address(), packet: &own });
    let answers_to = async |frames: Vec<Vec<u8>>| {
        let stream = TcpStream::connect(app.address).await.unwrap();
        let url = format!("ws://{}/v1/courier", app.address);
        let (mut socket, _) = client_async(url, stream).await.unwrap();
        for frame in frames {
            socket.send(Frame::binary(frame)).await.unwrap();
        }
        let mut answers = Vec::new();
        loop {
            match socket.next().await.unwrap().unwrap() {
                Frame::Close(close) => return (answers, close.unwrap().reason.to_string()),
                frame => answers.extend(envelope.open(&frame.into_data())),
            }
        }
    };
    let before = app.dump();

    let as_victim = vec![Hop::Meet(victim.address()).encode(), hello.clone()];
    assert_eq!(answers_to(as_victim).await, (vec![], "bad_login".into()));
    let meet = Hop::Meet(stranger.address()).encode();
    let (answers, why) = answers_to(vec![meet, hello, forged, b"junk".into()]).await;
    let Wrapped { body, .. } = decode(&answers[1]).unwrap();
    assert!(matches!(body, Body::Hop(Hop::Took { tag: 7 })) && why == "malformed");
    assert_eq!(metric(&app, r#"packets_total{fate="unreadable",way="carrier"}"#).await, 1.0);
    assert_eq!(app.dump(), before);
}

#[tokio::test]
async fn replies_wait_for_a_devices_last_four_ways_and_not_for_ever() {
    let sweep = |config: &mut reprise_server::Config| {
        config.relay.sweep_interval = Duration::from_millis(10);
    };
    let (app, ada) = TestApp::with(vec![echo("")], sweep).await;
    let origin = Device::once_online(&app, &ada).await;
    origin.play(&app, &ada, &[70]).await;
    for replies in [3, 2, 2, 2, 2] {
        let carrier = Device::carrier(&app).await;
        origin.hand_to(&carrier).await;
        carrier.deliver(&app, replies).await;
    }
    assert_eq!(rows(&app, "courier_ways"), 4);

    app.wait(app.config.relay.lifetime * 2);
    until(async || rows(&app, "courier_ways") == 0).await;
}

#[tokio::test]
async fn a_reply_that_finds_1024_waiting_takes_the_place_of_the_oldest() {
    let (app, ada) = TestApp::with_player().await;
    let (origin, carrier) = (Device::once_online(&app, &ada).await, Device::carrier(&app).await);
    origin.play(&app, &ada, &[70]).await;
    origin.hand_to(&carrier).await;
    let slots = app.hold_every_slot();
    carrier.deliver(&app, 2).await;
    until(async || app.sample("reprise_relay_connections").await == 0.0).await;

    let database = app.database();
    let via = database.blob(&carrier.address().to_bytes());
    let way: i64 = database.value(&format!("SELECT id FROM courier_ways WHERE via = {via}"));
    let earlier: Vec<_> = (0..1_024u16).map(|number| number.to_be_bytes().to_vec()).collect();
    let values = earlier.iter().map(|packet| format!("({way}, {})", database.blob(packet)));
    database.execute(&format!(
        "INSERT INTO courier_replies (way_id, packet) VALUES {}",
        values.collect::<Vec<_>>().join(", "),
    ));

    drop(slots);
    until(async || rows(&app, "courier_queue") == 0).await;
    let query = format!("SELECT packet FROM courier_replies WHERE way_id = {way} ORDER BY id");
    let waiting: Vec<Vec<u8>> = database.values(&query);
    assert_eq!(waiting.len(), 1_024);
    assert_eq!(waiting[..1_023], earlier[1..]);
}

#[tokio::test]
async fn a_device_that_makes_the_server_keep_too_much_is_forgotten_and_starts_again() {
    let (app, ada) = TestApp::with_player().await;
    let quick = |config: &mut reprise_client::Config| {
        config.delivery.ack_timeout = Duration::from_millis(500);
        config.delivery.max_backoff = Duration::from_millis(10);
        config.delivery.max_attempts = std::num::NonZeroU32::MAX;
    };
    let device = Device::with(&app, quick).await;
    device.bind(&app, &ada).await.expect(201);
    // Answers that the device has never settled, in lanes that it no longer uses.
    let answer =
        reprise_courier::codec::encode(&Some(reprise_client::Answer::Reject(vec![0; 4_096])));
    let database = app.database();
    let name = |seq: u64| [&[0x10, 0, 0, 0, 0, 1][..], &seq.to_be_bytes()].concat();
    let row = |seq| format!("({})", database.blob(&name(seq)));
    database.execute(&format!(
        "WITH hoard (name) AS (VALUES {})
         INSERT INTO courier_records SELECT 1, CAST(name AS {}), {} FROM hoard",
        (0..4_096).map(row).collect::<Vec<_>>().join(", "),
        database.pick("BLOB", "BYTEA"),
        database.blob(&answer),
    ));

    device.visit(&app).await;
    device.play(&app, &ada, &[70]).await;
    accepted(device.verdict().await);
    assert!(rows(&app, "courier_records") < 10);
}

#[tokio::test]
async fn past_the_bound_on_all_devices_the_quietest_is_forgotten_and_starts_again() {
    let (mut app, ada) = TestApp::with_player().await;
    let quick = |config: &mut reprise_client::Config| {
        config.delivery.ack_timeout = Duration::from_millis(500);
        config.delivery.max_backoff = Duration::from_millis(10);
        config.delivery.max_attempts = std::num::NonZeroU32::MAX;
    };
    let play = async |app: &TestApp, device: &Device, score| {
        app.wait(Duration::from_secs(1));
        let link = device.visit(app).await;
        device.play(app, &ada, &[score]).await;
        accepted(device.verdict().await);
        link.stop();
    };
    let mut devices = Vec::new();
    for score in [1, 2] {
        let device = Device::with(&app, quick).await;
        device.bind(&app, &ada).await.expect(201);
        play(&app, &device, score).await;
        devices.push(device);
    }
    let held = |app: &TestApp| {
        [1, 2, 3].map(|id| rows(app, &format!("courier_records WHERE device_id = {id}")) > 0)
    };
    assert_eq!(held(&app), [true, true, false]);

    // Less than any device takes, so that only the one at work is kept.
    app.config.retention.carried_bytes = 1;
    let mut app = app.restart(vec![]).await;
    let third = Device::of(&app, &ada).await;
    play(&app, &third, 3).await;
    assert_eq!((held(&app), metric(&app, "forgotten_total").await), ([false, false, true], 2.0));

    app.config.retention.carried_bytes = 1 << 20;
    let app = app.restart(vec![]).await;
    play(&app, &devices[0], 4).await;
    assert_eq!(
        (held(&app), app.board("main").await),
        ([true, false, true], vec!["1 Ada 4".into()])
    );
    let is_exact = "courier_usage WHERE device = 0
                    AND bytes = (SELECT sum(bytes) FROM courier_usage WHERE device > 0)";
    assert_eq!(rows(&app, is_exact), 1);
    assert!(metric(&app, "held_bytes").await > 1_000.0);
}
