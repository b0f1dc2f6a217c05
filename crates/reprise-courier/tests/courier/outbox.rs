use reprise_courier::{store::Store, *};

use crate::util::*;

fn offline(count: usize, bytes: u64, when_full: WhenFull) -> Node {
    Node::new(peer(2), |config| {
        (config.outbox, config.when_full) = (Capacity { count, bytes }, when_full)
    })
}

#[test]
fn the_least_recently_sent_is_evicted() {
    let (mut alice, _) = pair(|config| config.outbox.count = 2);
    let retried = alice.say("first");
    alice.wait(8 * SECOND);
    let quiet = alice.say("second");
    alice.wait(4 * SECOND);
    alice.say("third");
    assert_eq!(alice.events(), [(quiet, failed(Failure::Evicted, true))]);
    assert_eq!(alice.pending(retried).attempts, 1);
}

#[test]
fn as_many_are_evicted_as_the_bytes_need() {
    let mut alice = offline(9, 10, WhenFull::Evict);
    let ids = ["aaa", "bbb", "ccc", "ddddddd"].map(|text| alice.say(text));
    assert_eq!(alice.events(), [ids[0], ids[1]].map(|id| (id, failed(Failure::Evicted, false))));
    assert_eq!(alice.courier.stats().outbox, Capacity { count: 2, bytes: 10 });
    assert!(alice.courier.outbox().map(|pending| pending.id).eq([ids[2], ids[3]]));
}

#[test]
fn a_send_that_is_refused_changes_nothing() {
    let mut alice = offline(2, 10, WhenFull::Refuse);
    alice.say("12345678");
    let before = alice.store.records.clone();
    for (message, error) in [
        (Message::new("123"), SendError::OutboxFull),
        (Message::new("12345678901"), SendError::TooLarge { bytes: 11, limit: 10 }),
        (Message::new(vec![0; 2 << 20]), SendError::TooLarge { bytes: 2 << 20, limit: 1 << 20 }),
        (Message::new("").key("k".repeat(257)), SendError::KeyTooLong),
    ] {
        assert_eq!(alice.try_send(message), Err(error));
    }
    assert_eq!(alice.courier.send(alice.now, peer(9), Message::new("")), Err(SendError::NotLoaded));
    assert_eq!(alice.store.records, before);
    alice.send(Message::new("12").key("k".repeat(256)));
}

#[test]
fn a_pinned_message_is_never_evicted_and_nothing_is_evicted_in_vain() {
    let mut alice = offline(3, 10, WhenFull::Evict);
    let (pinned, loose) = (alice.send(Message::new("123456").pinned()), alice.say("1"));
    assert_eq!(alice.try_send(Message::new("12345")), Err(SendError::OutboxFull));
    assert_eq!(alice.events(), []);
    alice.say("1234");
    assert_eq!(alice.events(), [(loose, failed(Failure::Evicted, false))]);
    assert!(alice.pending(pinned).pinned);
}

#[test]
fn reserved_room_is_kept_for_one_pinned_message() {
    let mut alice = offline(2, 10, WhenFull::Refuse);
    let room = alice.call(|courier, now| courier.reserve(now, 6)).unwrap();
    assert_eq!(alice.try_send(Message::new("12345")), Err(SendError::OutboxFull));
    alice.say("1234");
    assert_eq!(alice.call(|courier, now| courier.reserve(now, 0)), Err(SendError::OutboxFull));

    let too_large = alice.try_send(Message::new("1234567").into_room(room));
    assert_eq!(too_large, Err(SendError::TooLarge { bytes: 7, limit: 6 }));
    let id = alice.send(Message::new("123456").into_room(room));
    assert!(alice.pending(id).pinned);
    assert_eq!(alice.try_send(Message::new("").into_room(room)), Err(SendError::NotReserved));
}

#[test]
fn room_that_is_released_is_free_and_a_failed_commit_does_not_use_it() {
    let mut alice = offline(1, 10, WhenFull::Refuse);
    let room = alice.call(|courier, now| courier.reserve(now, 5)).unwrap();
    alice.disk_is_full = true;
    alice.send(Message::new("lost").into_room(room));
    assert_eq!((alice.courier.outbox().count(), alice.courier.stats().outbox.count), (0, 1));

    alice.disk_is_full = false;
    alice.courier.release(room);
    alice.say("fits");
}

#[test]
fn a_key_makes_sending_again_harmless_until_its_event_is_confirmed() {
    let (mut alice, mut bob) = pair(|_| {});
    let order = || Message::new("one pizza").key("order 7");
    let id = alice.send(order());
    talk(&mut alice, &mut bob);
    assert_eq!(alice.send(order()), id);
    alice.restart();
    assert_eq!(alice.send(order()), id);
    assert_eq!(alice.courier.settled().next().unwrap().key.as_deref(), Some("order 7"));
    assert_eq!((alice.events(), bob.read()), (vec![(id, delivered())], vec!["one pizza".into()]));
    assert_ne!(alice.send(order()), id);
}

#[test]
fn a_higher_priority_goes_first() {
    let (mut alice, mut bob) = pair(|config| config.window = 1.try_into().unwrap());
    alice.handle(Input::LinkDown(LINK));
    let send = |priority| alice.send(Message::new("").priority(priority));
    let [low, normal, high] = [Priority::Low, Priority::Normal, Priority::High].map(send);
    alice.connect();
    talk(&mut alice, &mut bob);
    assert_eq!(alice.events(), [high, normal, low].map(|id| (id, delivered())));
}

#[test]
fn a_recipient_that_never_answers_delays_no_other() {
    let (mut alice, mut bob) = pair(|config| config.window = 4.try_into().unwrap());
    let (silent, unlinked) = (peer(3), peer(4));
    alice.connect_by(LinkId(9), LinkInfo::to(silent));
    alice.store.load_into(&mut alice.courier, unlinked).unwrap();
    for to in [silent, unlinked].repeat(100) {
        alice.call(|courier, now| courier.send(now, to, Message::new(""))).unwrap();
    }
    let id = alice.say("hello");
    talk(&mut alice, &mut bob);
    assert_eq!(alice.events(), [(id, delivered())]);
}

#[test]
fn events_that_nobody_takes_are_bounded() {
    let mut alice = Node::new(peer(2), |config| (config.outbox.count, config.max_events) = (1, 3));
    for number in 0..4 {
        alice.say(number);
    }
    assert_eq!(alice.try_send(Message::new("")), Err(SendError::TooManyEvents));
    assert_eq!(alice.events().len(), 3);
    alice.say("room again");
}

#[test]
fn an_id_survives_being_stored_as_bytes() {
    let id = offline(1, 1, WhenFull::Evict).say("");
    assert_eq!(MessageId::from_bytes(&id.to_bytes()), Some(id));
    assert_eq!((id.peer().to_bytes(), MessageId::from_bytes(&[0xff; 45])), ([2; 32], None));
}
