use std::{collections::BTreeSet, time::Duration};

use reprise_courier::*;

use crate::util::*;

#[test]
fn five_thousand_undeliverable_messages_fail_once_each_and_then_there_is_silence() {
    let ms = Duration::from_millis(1);
    let (mut alice, _) = pair(|config| {
        (config.ack_timeout, config.first_backoff, config.max_backoff) = (ms, ms, ms);
        (config.max_attempts, config.window) =
            (u32::MAX.try_into().unwrap(), 8.try_into().unwrap());
    });
    for number in 0..5_000 {
        alice.say(number);
        alice.wait(ms);
    }
    alice.connect();
    alice.packets();

    let events = alice.events();
    let ids = BTreeSet::from_iter(events.iter().map(|&(id, _)| id));
    assert_eq!((events.len(), ids.len()), (4_500, 4_500));
    alice.wait(SECOND);
    assert_eq!(alice.events(), []);
    assert!(alice.packets().iter().all(|packet| !ids.contains(&packet.message.unwrap())));
    let stats = alice.courier.stats();
    assert_eq!((stats.outbox.count, stats.scheduled), (500, 500));
}

#[test]
fn evicted_while_awaiting_its_ack_it_has_one_event_whatever_comes_later() {
    let (mut alice, mut bob) = pair(|config| config.outbox.count = 1);
    let evicted = alice.say("first");
    bob.receive(&alice.packets());
    let late_ack = bob.packets();
    let second = alice.say("second");
    alice.wait(20 * SECOND);
    alice.receive(&late_ack);
    assert_eq!(
        alice.courier.status(evicted),
        Some(Status::Settled(failed(Failure::Evicted, true)))
    );
    assert_eq!(alice.events().len(), 1);

    alice.receive(&late_ack);
    alice.cancel(second);
    assert_eq!(alice.events(), [(second, failed(Failure::Cancelled, true))]);
    alice.assert_no_trace();
}

#[test]
fn the_ack_of_attempt_one_settles_it_during_attempt_three() {
    let (mut alice, mut bob) = pair(|_| {});
    let id = alice.say("hello");
    alice.wait(25 * SECOND);
    let attempts = alice.packets();
    bob.receive(&attempts);
    let acks = bob.packets();
    alice.receive(&acks[..1]);
    assert_eq!((attempts.len(), alice.events()), (3, vec![(id, delivered())]));
    alice.receive(&acks);
    assert_eq!((alice.events(), bob.read()), (vec![], vec!["hello".into()]));
    alice.assert_no_trace();
}

#[test]
fn a_cancelled_message_says_whether_it_may_have_arrived() {
    let (mut alice, _) = pair(|config| config.window = 1.try_into().unwrap());
    let (sent, unsent) = (alice.say("a"), alice.say("b"));
    assert!(alice.cancel(unsent) && alice.cancel(sent) && !alice.cancel(sent));
    let expected =
        [(unsent, false), (sent, true)].map(|(id, left)| (id, failed(Failure::Cancelled, left)));
    assert_eq!(alice.events(), expected);
    assert_eq!(alice.courier.status(sent), None);
    alice.assert_no_trace();
}

#[test]
fn an_ack_for_what_never_left_is_not_believed() {
    let ((mut twin, mut bob), (mut alice, _)) = (pair(|_| {}), pair(|_| {}));
    alice.handle(Input::LinkDown(LINK));
    let id = alice.say("mine");
    assert_eq!(twin.say("with the same number"), id);
    bob.receive(&twin.packets());
    alice.call(|courier, now| {
        courier.handle(now, Input::LinkUp(LINK, LinkInfo::to(peer(2))));
        courier.handle(now, Input::Packet(LINK, &bob.packets()[0].bytes));
    });
    assert_eq!(alice.pending(id).stage, Stage::InFlight);
}

#[test]
fn an_event_is_seen_only_once_it_is_on_disk_and_then_until_it_is_confirmed() {
    let mut alice = Node::new(peer(2), |_| {});
    let id = alice.say("hello");
    alice.courier.cancel(id);
    assert!(alice.courier.settled().next().is_none() && !alice.courier.confirm_settled(id));
    alice.handle(Input::Tick);
    for _ in 0..2 {
        assert!(alice.courier.settled().map(|event| event.id).eq([id]));
        alice.restart();
    }
    assert_eq!(alice.events().len(), 1);
    alice.restart();
    assert!(alice.events().is_empty() && !alice.courier.confirm_settled(id));
}

#[test]
fn a_message_that_the_receiver_could_never_hold_fails_by_name_and_blocks_nothing() {
    let (mut alice, mut bob) = pair(|config| config.inbox.bytes = 10);
    let (large, small) = (alice.say("more than ten bytes"), alice.say("few"));
    talk(&mut alice, &mut bob);
    assert_eq!(alice.events(), [(large, failed(Failure::TooLarge, true)), (small, delivered())]);
}
