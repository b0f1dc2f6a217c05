use std::{collections::BTreeSet, time::Duration};

use reprise_courier::*;

use crate::util::*;

#[test]
fn attempts_back_off_with_jitter_until_they_run_out() {
    let (mut alice, _) = pair(|_| {});
    let id = alice.say("anyone?");
    alice.wait(DAY);
    let times: Vec<_> = alice.packets().iter().map(|packet| packet.at.0).collect();
    assert_eq!(times.len(), 24);

    let backoffs: Vec<_> = times.windows(2).map(|pair| pair[1] - pair[0] - 10_000).collect();
    for (retry, backoff) in backoffs.iter().enumerate() {
        let most = (1_000 << retry).min(300_000);
        assert!((most / 2..=most).contains(backoff), "retry {retry} after {backoff} ms");
    }
    assert!(BTreeSet::from_iter(&backoffs[10..]).len() > 10, "{backoffs:?}");
    assert_eq!(alice.events(), [(id, failed(Failure::RetriesExhausted, true))]);
    alice.assert_no_trace();
}

#[test]
fn a_link_that_fails_uses_up_no_attempt() {
    let (mut alice, mut bob) = pair(|config| config.max_attempts = 1.try_into().unwrap());
    let id = alice.say("hello");
    for _ in 0..10 {
        assert_eq!(alice.packets().len(), 1);
        alice.wait(9 * SECOND);
        alice.handle(Input::LinkDown(LINK));
        alice.wait(60 * SECOND);
        alice.connect();
    }
    talk(&mut alice, &mut bob);
    assert_eq!(alice.events(), [(id, delivered())]);
}

#[test]
fn nor_does_one_that_takes_nothing() {
    let (mut alice, mut bob) = pair(|config| config.max_attempts = 1.try_into().unwrap());
    alice.handle(Input::LinkFull(LINK));
    let id = alice.say("hello");
    alice.wait(DAY);
    assert_eq!((alice.packets().len(), alice.pending(id).attempts), (0, 0));
    alice.handle(Input::LinkReady(LINK));
    alice.wait(300 * SECOND);
    talk(&mut alice, &mut bob);
    assert_eq!(bob.read(), ["hello"]);
}

#[test]
fn killed_in_the_middle_of_a_retry_it_is_still_queued_and_remembers_its_attempts() {
    let (mut alice, mut bob) = pair(|_| {});
    let id = alice.say("hello");
    alice.wait(25 * SECOND);
    assert_eq!((alice.packets().len(), alice.pending(id).stage), (3, Stage::InFlight));
    alice.restart();
    let Pending { stage, attempts, may_have_arrived, .. } = alice.pending(id);
    assert_eq!((stage, attempts, may_have_arrived), (Stage::Queued, 2, true));
    alice.connect();
    talk(&mut alice, &mut bob);
    assert_eq!(alice.events(), [(id, delivered())]);
}

#[test]
fn nothing_resets_a_lifetime_and_a_pinned_message_has_no_other_limit() {
    let (mut alice, _) = pair(|_| {});
    let id = alice.send(Message::new("hello").pinned());
    for _ in 0..7 {
        alice.restart();
        alice.connect();
        alice.wait(DAY - Duration::from_millis(1));
    }
    assert!(alice.pending(id).attempts > 1_000);
    alice.wait(Duration::from_millis(6));
    assert_eq!(alice.events(), []);
    alice.wait(Duration::from_millis(1));
    assert_eq!(alice.events(), [(id, failed(Failure::Expired, true))]);
}

#[test]
fn a_message_without_an_ack_is_sent_once_or_expires() {
    let (mut alice, mut bob) = pair(|_| {});
    let sent = alice.send(Message::new("once").without_ack());
    alice.handle(Input::LinkDown(LINK));
    let stranded = alice.send(Message::new("never").without_ack().lifetime(SECOND));
    alice.wait(SECOND);
    assert_eq!(
        alice.events(),
        [(sent, Outcome::Sent), (stranded, failed(Failure::Expired, false))]
    );

    let packets = alice.packets();
    bob.receive(packets.iter().chain(&packets));
    assert_eq!((packets.len(), bob.read(), bob.packets().len()), (1, vec!["once".into()], 0));
    alice.assert_no_trace();
}

#[test]
fn a_link_coming_up_flushes_a_window_at_a_time() {
    let (mut alice, mut bob) = pair(|config| config.window = 10.try_into().unwrap());
    numbers(0..100).into_iter().for_each(|text| _ = alice.say(text));
    alice.wait(1_000 * SECOND);
    alice.handle(Input::LinkDown(LINK));
    assert!(alice.courier.outbox().any(|pending| pending.stage == Stage::BackingOff));
    alice.packets();

    alice.connect();
    let first = alice.packets();
    assert_eq!(first.len(), 10);
    bob.receive(&first);
    assert_eq!(talk(&mut alice, &mut bob), 90);
    assert_eq!(bob.read(), numbers(0..100));
}

#[test]
fn an_ack_that_arrives_with_its_timeout_wins() {
    let (mut alice, mut bob) = pair(|config| config.max_attempts = 1.try_into().unwrap());
    let ids = ["a", "b"].map(|text| alice.say(text));
    bob.receive(&alice.packets());
    alice.now.0 += 60_000;
    alice.call(|courier, now| {
        bob.packets().iter().for_each(|ack| courier.handle(now, Input::Packet(LINK, &ack.bytes)));
    });
    assert_eq!(alice.events(), ids.map(|id| (id, delivered())));
}

#[test]
fn a_first_backoff_of_zero_still_grows() {
    let (mut alice, _) = pair(|config| {
        (config.first_backoff, config.ack_timeout) = (Duration::ZERO, Duration::ZERO);
    });
    alice.send(Message::new("hello").pinned());
    alice.wait(10 * SECOND);
    assert!(alice.packets().len() < 20);
}
