//! Links that are requests and responses.

use std::{io, time::Duration};

use reprise_client::{Client, Message, Notice, Stage, link::Exchange};

use crate::support::*;

fn eager() -> Exchange {
    let mut eager = Exchange::default();
    (eager.cost, eager.ask_every, eager.max_backoff) =
        (0, Duration::from_millis(10), Duration::ZERO);
    eager
}

fn ask(device: &Client, server: &Client, mut is_lost: impl FnMut() -> bool + Send + 'static) {
    let (from, to, server) = (device.address(), server.address(), server.clone());
    let exchange = move |request| {
        let response = server.respond(from, request).map_err(io::Error::other)?;
        if is_lost() { Err(io::Error::other("the response was lost")) } else { Ok(response) }
    };
    device.request_with(to, eager(), exchange).unwrap();
}

#[test]
fn messages_and_files_go_both_ways() {
    let (device, server) = (in_memory(alice()), in_memory(bob()));
    ask(&device, &server, || false);

    for (from, to) in [(&device, &server), (&server, &device)] {
        assert_delivered(from, &send_numbers(from, to.address(), 300));
        assert_eq!(take_texts(to, 300), numbers(300));

        let file = "file ".repeat(200_000);
        let id = from.send_reader(to.address(), file.as_bytes(), Message::default()).unwrap();
        assert_delivered(from, &[id]);
        let message = to.receive(PATIENCE).unwrap().unwrap();
        assert!(io::read_to_string(to.open_file(&message).unwrap()).unwrap() == file);
        to.confirm(message.id).unwrap();
    }
}

#[test]
fn a_lost_response_multiplies_nothing() {
    let (device, server) = (in_memory(alice()), in_memory(bob()));
    let ids = send_numbers(&device, bob(), 10);
    let (watched, mut losses) = (server.clone(), 0..1);
    ask(&device, &server, move || {
        watched.stats().is_ok_and(|stats| stats.courier.inbox.count > 0) && losses.next().is_some()
    });

    assert_delivered(&device, &ids);
    await_notice(&device, |notice| matches!(notice, Notice::LinkFailed { .. }).then_some(()));
    assert_eq!(take_texts(&server, 10), numbers(10));
    assert_idle(&server);
}

#[test]
fn nothing_counts_as_having_left_a_device_that_is_offline() {
    let device = in_memory(alice());
    introduce(&device, &in_memory(bob()));
    send_numbers(&device, bob(), 1);
    device.request_with(bob(), eager(), |_| Err(io::Error::other("offline"))).unwrap();

    let failure = Notice::LinkFailed { peer: Some(bob()), reason: "offline".into() };
    assert_eq!(device.notice(PATIENCE).unwrap(), Some(failure));
    assert!(!device.outbox().unwrap()[0].may_have_arrived);
}

#[test]
fn a_peer_that_seldom_asks_uses_up_no_attempts() {
    let time = Time::default();
    let server = Client::in_memory(time.config(bob())).unwrap();
    introduce(&server, &in_memory(alice()));
    send_numbers(&server, alice(), 1);

    for _ in 0..3 {
        assert_eq!(
            server.respond(alice(), Vec::new()).unwrap().len(),
            2,
            "a hello and the message"
        );
        time.pass(Duration::from_mins(1), &server);
        let pending = server.outbox().unwrap()[0];
        assert_eq!((pending.stage, pending.attempts), (Stage::Queued, 0));
    }
}
