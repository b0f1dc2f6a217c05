use reprise_courier::{
    store::{Key, MemoryError, Store},
    *,
};

use crate::util::*;

#[test]
fn nothing_leaves_and_nothing_is_readable_until_it_is_committed() {
    let (mut alice, mut bob) = pair(|_| {});
    let now = alice.now;
    let after_commit = |courier: &mut Courier| {
        assert!(matches!(courier.poll(), Some(Output::Commit(_))));
        assert_eq!((courier.poll(), courier.inbox().count()), (None, 0));
        courier.handle(now, Input::Committed);
        let Some(Output::Transmit { packet, .. }) = courier.poll() else { panic!("no packet") };
        packet
    };
    alice.courier.send(now, peer(2), Message::new("hello")).unwrap();
    bob.courier.handle(now, Input::Packet(LINK, &after_commit(&mut alice.courier)));
    after_commit(&mut bob.courier);
    assert_eq!(bob.courier.inbox().count(), 1);
}

#[test]
fn on_a_full_disk_a_send_never_goes_out_and_the_queue_still_drains() {
    let (mut alice, mut bob) = pair(|_| {});
    alice.handle(Input::LinkDown(LINK));
    let queued = alice.say("x".repeat(2_000));
    alice.disk_is_full = true;
    let doomed = alice.say("doomed");
    assert_eq!(alice.courier.status(doomed), None);

    let incoming = bob.say("y".repeat(4_000));
    alice.connect();
    talk(&mut alice, &mut bob);
    assert_eq!(alice.events(), [(queued, delivered())]);
    assert_eq!((bob.read().len(), bob.pending(incoming).stage), (1, Stage::AtReceiver));

    alice.disk_is_full = false;
    alice.wait(10 * SECOND);
    bob.wait(SECOND);
    talk(&mut alice, &mut bob);
    assert_eq!(bob.events(), [(incoming, delivered())]);
}

#[test]
fn a_corrupt_record_is_set_aside_and_reported_and_the_rest_go_on() {
    let (mut alice, mut bob) = pair(|_| {});
    let ids = ["first", "damaged", "third"].map(|text| alice.say(text));
    let has_text = |record: &[u8]| record.windows(7).any(|text| text == b"damaged");
    let (&key, record) =
        alice.store.records.iter_mut().find(|(_, record)| has_text(record)).unwrap();
    record[3] ^= 1;
    let (nonsense, damaged) = (Key { name: [0x0f; _], ..key }, record.clone());
    alice.store.records.insert(nonsense, Vec::new());

    for _ in 0..2 {
        alice.restart();
    }
    alice.connect();
    talk(&mut alice, &mut bob);
    assert_eq!(alice.notices, [key, nonsense].map(Notice::Corrupt));
    assert_eq!(alice.store.set_aside[&key], damaged);
    let expected =
        [(ids[1], failed(Failure::Corrupt, true)), (ids[0], delivered()), (ids[2], delivered())];
    assert_eq!(
        (alice.events(), bob.read()),
        (expected.into(), vec!["first".into(), "third".into()])
    );
}

#[test]
fn records_of_a_newer_release_are_refused_and_left_alone() {
    let mut alice = Node::new(peer(2), |_| {});
    alice.say("hello");
    let newer = [&[2][..], &reprise_courier::codec::checksum(&[2]).to_le_bytes()].concat();
    alice.store.records.insert(Key { peer: peer(2), name: [0x20; _] }, newer);
    let mut courier = Courier::new(Config::default(), 0);
    assert_eq!(alice.store.restore(&mut courier), Err(MemoryError::Load(LoadError { format: 2 })));
    assert_eq!((courier.outbox().count(), courier.poll()), (0, None));
}

#[test]
fn an_idle_peer_is_loaded_only_when_it_is_needed_and_still_knows_its_duplicates() {
    let (mut alice, mut bob) = pair(|_| {});
    alice.say("hello");
    let packets = alice.packets();
    bob.receive(&packets);
    bob.handle(Input::LinkDown(LINK));
    bob.courier.unload_idle_peers();
    assert!(bob.courier.is_loaded(peer(1)), "it has a message waiting");

    bob.read();
    bob.courier.unload_idle_peers();
    bob.store.restore(&mut bob.courier).unwrap();
    assert!(!bob.courier.is_loaded(peer(1)));
    bob.connect();
    bob.receive(&packets);
    assert_eq!(bob.read(), [""; 0]);
}

#[test]
fn a_blob_that_no_record_names_is_swept_up_at_start() {
    let mut alice = Node::new(peer(2), |_| {});
    let (queued, _never_sent) = (alice.file(b"kept"), alice.file(b"orphan"));
    alice.send(queued);
    alice.restart();
    assert!(alice.store.blobs.values().eq([b"kept"]));
}

#[test]
fn a_peer_stays_loaded_while_it_has_a_message_or_an_event() {
    let mut alice = Node::new(peer(2), |_| {});
    let stays = |alice: &mut Node| {
        alice.courier.unload_idle_peers();
        alice.courier.is_loaded(peer(2))
    };
    let id = alice.say("hello");
    assert!(stays(&mut alice));
    alice.cancel(id);
    assert!(stays(&mut alice));
    alice.events();
    assert!(!stays(&mut alice));
}

#[test]
fn that_a_message_has_left_is_on_disk_before_it_does() {
    let mut alice = Node::new(peer(2), |_| {});
    let id = alice.say("hello");
    alice.connect();
    alice.restart();
    alice.cancel(id);
    assert_eq!(alice.events(), [(id, failed(Failure::Cancelled, true))]);
}

#[test]
fn a_failed_commit_that_landed_has_used_its_reservation() {
    let mut alice = Node::new(peer(2), |_| {});
    let room = alice.call(|courier, now| courier.reserve(now, 5)).unwrap();
    let Node { courier, store, now, .. } = &mut alice;
    courier.send(*now, peer(2), Message::new("hello").into_room(room)).unwrap();
    let Some(Output::Commit(batch)) = courier.poll() else { panic!("no commit") };
    store.commit(batch).unwrap();
    courier.handle(*now, Input::CommitFailed);
    store.restore(courier).unwrap();
    assert_eq!((courier.outbox().count(), courier.stats().outbox.count), (1, 1));
}

#[test]
fn a_failed_commit_that_landed_has_used_the_reservation_of_a_repeated_key() {
    let mut alice = Node::new(peer(2), |_| {});
    let keyed = Message::new("hello").key("greeting");
    alice.call(|courier, now| courier.send(now, peer(2), keyed.clone())).unwrap();
    let room = alice.call(|courier, now| courier.reserve(now, 5)).unwrap();
    let Node { courier, store, now, .. } = &mut alice;
    courier.send(*now, peer(2), keyed.into_room(room)).unwrap();
    courier.send(*now, peer(2), Message::new("in the room that was freed")).unwrap();
    let Some(Output::Commit(batch)) = courier.poll() else { panic!("no commit") };
    store.commit(batch).unwrap();
    courier.handle(*now, Input::CommitFailed);
    store.restore(courier).unwrap();
    assert_eq!((courier.outbox().count(), courier.stats().outbox.count), (2, 2));
}

#[test]
fn a_message_or_an_answer_that_the_receiver_has_lost_is_not_reported_as_delivered() {
    let (mut alice, mut bob) = pair(|config| config.acknowledge = Acknowledge::WhenAnswered);
    let ids = ["damaged", "refused"].map(|text| alice.say(text));
    talk(&mut alice, &mut bob);
    let refusal = Answer::Reject("damaged".into());
    bob.call(|courier, _| courier.answer(ids[1].at_other_end(peer(1)), refusal)).unwrap();
    for record in bob.store.records.values_mut() {
        record[0] ^= u8::from(record.windows(7).any(|text| text == b"damaged"));
    }
    bob.restart();
    for node in [&mut alice, &mut bob] {
        node.restart();
        node.connect();
    }
    talk(&mut alice, &mut bob);
    assert_eq!(alice.events(), ids.map(|id| (id, failed(Failure::Corrupt, true))));
}
