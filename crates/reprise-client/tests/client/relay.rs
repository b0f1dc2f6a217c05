//! The link to a relay. The real relay is in the tests of `reprise chat`.

use std::{
    io::{self, Read, Write},
    iter,
    net::TcpListener,
    time::Duration,
};

use reprise_client::{Client, Message, Notice, link::Relay};

use crate::{mock_relay::MockRelay, support::*};

const SOON: Duration = Duration::from_millis(300);

fn await_relay(client: &Client) {
    await_notice(client, |notice| matches!(notice, Notice::RelayReady { .. }).then_some(()));
}

fn failure(client: &Client) -> String {
    await_notice(client, |notice| match notice {
        Notice::RelayFailed { reason, .. } => Some(reason),
        _ => None,
    })
}

#[test]
fn the_largest_message_and_a_file_pass_unread_over_tls_with_a_root_of_ones_own() {
    let relay = MockRelay::start(true);
    let [receiver, sender] = [bob(), alice()].map(|me| {
        let client = in_memory(me);
        let options = usual(|it: &mut Relay| it.extra_roots = Some(relay.certificate.clone()));
        client.use_relay_with(&format!("https://{}", relay.name), options).unwrap();
        await_relay(&client);
        client
    });
    let largest = "secret, ".repeat(1 << 17);

    assert_delivered(&sender, &[sender.send(bob(), Message::new(&*largest)).unwrap()]);
    assert!(take_texts(&receiver, 1) == [&*largest]);
    let id = sender.send_reader(bob(), largest.as_bytes(), Message::new("secret")).unwrap();
    assert_delivered(&sender, &[id]);
    let file = receiver.open_file(&receiver.receive(PATIENCE).unwrap().unwrap()).unwrap();
    assert!(io::read_to_string(file).unwrap() == largest);
    assert!(!holds(&relay.state.lock().heard, b"secret"));
}

#[test]
fn a_certificate_from_nobody_trusted_or_for_another_name_is_refused() {
    let relay = MockRelay::start(true);
    let trusting = usual(|it: &mut Relay| it.extra_roots = Some(relay.certificate.clone()));
    for (host, options, cause) in [
        ("127.0.0.1", Relay::default(), "UnknownIssuer"),
        ("localhost", trusting, "not valid for name"),
    ] {
        let (client, name) = (in_memory(alice()), relay.name.replace("127.0.0.1", host));
        client.use_relay_with(&format!("wss://{name}"), options).unwrap();
        let reason = failure(&client);
        assert!(reason.contains(cause), "{reason}");
    }
    assert!(relay.state.lock().heard.is_empty());
}

#[test]
fn a_broken_connection_is_made_again() {
    let (relay, sender, receiver) = (MockRelay::start(false), in_memory(alice()), in_memory(bob()));
    let url = format!("ws://{}", relay.name);
    receiver.use_relay(&url).unwrap();
    await_relay(&receiver);
    relay.state.lock().hang_up = true;
    failure(&receiver);

    sender.use_relay(&url).unwrap();
    assert_delivered(&sender, &send_numbers(&sender, bob(), 200));
}

#[test]
fn a_silent_relay_is_pinged_and_then_dropped() {
    let (client, socket) = (in_memory(alice()), TcpListener::bind("127.0.0.1:0").unwrap());
    let options = usual(|it: &mut Relay| it.idle_timeout = SOON * 5);
    client.use_relay_with(&format!("http://{}", socket.local_addr().unwrap()), options).unwrap();
    let mut silent = tungstenite::accept(socket.accept().unwrap().0).unwrap();

    assert!(silent.read().unwrap().is_ping());
    assert_eq!(failure(&client), "the other end did not respond in time");
}

#[test]
fn a_relay_that_reads_nothing_is_still_read_and_its_last_ping_is_answered() {
    use tungstenite::Message::{Ping, Pong, Text};

    let (client, socket) = (in_memory(alice()), TcpListener::bind("127.0.0.1:0").unwrap());
    let options = usual(|it: &mut Relay| it.idle_timeout = PATIENCE * 10);
    client.use_relay_with(&format!("http://{}", socket.local_addr().unwrap()), options).unwrap();
    let stream = socket.accept().unwrap().0;
    stream.set_read_timeout(Some(PATIENCE)).and(stream.set_write_timeout(Some(PATIENCE))).unwrap();
    let mut relay = tungstenite::accept(stream).unwrap();

    // A pong for each would be more than the system buffers, and so is the text.
    let (ping, text) = (Ping(vec![0; 125].into()), Text(" ".repeat(1 << 20).into()));
    for message in iter::repeat_n(ping, 60_000).chain(iter::repeat_n(text, 48)) {
        relay.write(message).unwrap();
    }
    relay.send(Ping("last".into())).unwrap();
    while relay.read().unwrap() != Pong("last".into()) {}
}

#[test]
fn a_server_with_no_relay_is_named() {
    let (client, socket) = (in_memory(alice()), TcpListener::bind("127.0.0.1:0").unwrap());
    client.use_relay(&format!("http://{}", socket.local_addr().unwrap())).unwrap();
    let (mut stream, mut request) = (socket.accept().unwrap().0, [0; 13]);
    stream.read_exact(&mut request).unwrap();
    stream.write_all(b"HTTP/1.1 404 Not Found\r\n\r\n").unwrap();

    assert_eq!(&request, b"GET /v1/relay");
    assert_eq!(failure(&client), "the server answered 404 Not Found");
}

#[test]
fn a_bad_url_or_root_is_refused_at_once() {
    let client = in_memory(alice());
    let refusal = client.use_relay("127.0.0.1:1").unwrap_err().to_string();
    assert!(refusal.starts_with("cannot use 127.0.0.1:1 as a relay: it must begin"), "{refusal}");
    let options = usual(|it: &mut Relay| it.extra_roots = Some("no certificate".into()));
    let refusal = client.use_relay_with("wss://127.0.0.1:1", options).unwrap_err().to_string();
    assert!(refusal.contains("PEM"), "{refusal}");
}
