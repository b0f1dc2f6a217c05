use reprise_courier::{store::MemoryStore, *};

use crate::util::*;

fn answering(config: &mut Config) {
    config.acknowledge = Acknowledge::WhenAnswered;
}

#[test]
fn ten_delivered_and_both_ends_restarted_each_appears_once() {
    let (mut alice, mut bob) = pair(|_| {});
    numbers(0..10).into_iter().for_each(|text| _ = alice.say(text));
    let packets = alice.packets();
    bob.receive(&packets);
    let mut read = Vec::new();
    for _ in 0..3 {
        for node in [&mut alice, &mut bob] {
            node.restart();
            node.connect();
        }
        bob.wait(1_000 * DAY);
        bob.receive(&packets);
        talk(&mut alice, &mut bob);
        read.extend(bob.read());
    }
    assert_eq!((read, alice.events().len()), (numbers(0..10), 10));
}

#[test]
fn messages_that_arrive_in_reverse_are_read_in_order_unless_they_are_unordered() {
    let (mut alice, mut bob) = pair(|config| config.window = 500.try_into().unwrap());
    numbers(0..500).into_iter().for_each(|text| _ = alice.say(text));
    let packets = alice.packets();
    bob.receive(packets[1..].iter().rev());
    assert_eq!((talk(&mut alice, &mut bob), alice.events(), bob.read()), (0, vec![], vec![]));
    bob.restart();
    bob.connect();
    bob.receive(&packets[..1]);
    talk(&mut alice, &mut bob);
    assert_eq!((bob.read(), alice.events().len()), (numbers(0..500), 500));

    ["a", "b"].into_iter().for_each(|text| _ = alice.send(Message::new(text).unordered()));
    bob.receive(alice.packets().iter().rev());
    assert_eq!(bob.read(), ["b", "a"]);
}

#[test]
fn a_gap_holds_up_only_its_own_priority() {
    let (mut alice, mut bob) = pair(|_| {});
    alice.say("lost");
    alice.packets();
    alice.say("held");
    alice.send(Message::new("low").priority(Priority::Low));
    alice.send(Message::new("high").priority(Priority::High));
    talk(&mut alice, &mut bob);
    assert_eq!(bob.read(), ["high", "low"]);
}

#[test]
fn a_message_that_is_given_up_blocks_nothing_and_is_not_read_out_of_order() {
    let (mut alice, mut bob) = pair(|_| {});
    let lost = alice.say("lost");
    let delayed = alice.packets();
    let held = ["b", "c"].map(|text| alice.say(text));
    talk(&mut alice, &mut bob);
    assert_eq!(alice.pending(held[0]).stage, Stage::AtReceiver);

    alice.cancel(lost);
    assert_eq!(
        talk(&mut alice, &mut bob),
        2,
        "the first carries the floor; the ACKs may cross the second"
    );
    bob.receive(&delayed);
    assert_eq!((bob.read(), alice.events().len()), (vec!["b".into(), "c".into()], 3));
}

#[test]
fn knowing_duplicates_takes_the_same_space_however_many_have_come() {
    let (mut alice, mut bob) = pair(|_| {});
    let stuck = alice.send(Message::new("stuck").unordered());
    alice.packets();
    let mut size_after = |count| {
        for _ in 0..count {
            alice.send(Message::new("").unordered());
            talk(&mut alice, &mut bob);
            assert_eq!((bob.read().len(), alice.events().len()), (1, 1));
        }
        bob.store.records.values().map(Vec::len).sum::<usize>()
    };
    assert_eq!(size_after(200), size_after(2_000));
    assert_eq!(alice.pending(stuck).attempts, 0);
}

#[test]
fn too_many_gaps_push_back_until_the_floor_moves() {
    let (mut alice, mut bob) = pair(|_| {});
    let stuck = alice.send(Message::new("stuck").unordered());
    for _ in 0..513 {
        let gap = alice.send(Message::new("lost").unordered());
        alice.cancel(gap);
        alice.packets();
        alice.send(Message::new("").unordered());
        talk(&mut alice, &mut bob);
    }
    assert_eq!((bob.read().len(), alice.courier.outbox().count()), (512, 2));
    alice.cancel(stuck);
    alice.wait(SECOND);
    talk(&mut alice, &mut bob);
    assert_eq!(bob.read().len(), 1);
}

#[test]
fn a_sender_that_lost_its_store_is_not_taken_for_a_duplicate() {
    let (mut alice, mut bob) = pair(|_| {});
    for life in 0..100 {
        alice.say(life);
        talk(&mut alice, &mut bob);
        alice.store = MemoryStore::new();
        alice.restart();
        alice.connect();
    }
    assert_eq!(bob.read(), numbers(0..100));
    assert!(bob.store.records.len() < 40);
}

#[test]
fn an_answer_is_awaited_without_using_attempts_then_stored_and_repeated() {
    let (mut alice, mut bob) = pair(answering);
    let ids = ["yes", "no", "plain"].map(|text| alice.say(text));
    for _ in 0..1_000 {
        talk(&mut alice, &mut bob);
        alice.wait(5 * SECOND);
    }
    assert_eq!((alice.events(), alice.pending(ids[0]).attempts), (vec![], 0));

    let [yes, no, plain] = ids.map(|id| id.at_other_end(peer(1)));
    bob.call(|courier, _| {
        let too_large = Answer::Accept(vec![0; Answer::MAX_BYTES + 1]);
        assert_eq!(courier.answer(yes, too_large), Err(AnswerError::TooLarge));
        courier.answer(yes, Answer::Accept(vec![7; Answer::MAX_BYTES])).unwrap();
        courier.answer(no, Answer::Reject("why".into())).unwrap();
        assert!(courier.confirm(plain));
        assert_eq!(courier.answer(no, Answer::Accept(vec![])), Err(AnswerError::Unknown));
    });
    for node in [&mut alice, &mut bob] {
        node.restart();
        node.connect();
    }
    talk(&mut alice, &mut bob);
    let accepted = Outcome::Delivered { answer: vec![7; Answer::MAX_BYTES] };
    let rejected = Outcome::Rejected { answer: "why".into() };
    assert_eq!(alice.events(), [(ids[0], accepted), (ids[1], rejected), (ids[2], delivered())]);

    let with_answers = bob.store.records.len();
    alice.say("moves the floor");
    talk(&mut alice, &mut bob);
    assert_eq!((bob.read().len(), bob.store.records.len()), (1, with_answers - 2));
}

#[test]
fn an_answer_that_nobody_waits_for_is_refused() {
    let (mut alice, mut bob) = pair(|_| {});
    let id = alice.say("hello").at_other_end(peer(1));
    talk(&mut alice, &mut bob);
    assert_eq!(bob.courier.answer(id, Answer::Reject(vec![])), Err(AnswerError::NotAwaited));
    assert_eq!(bob.read(), ["hello"]);
}

#[test]
fn a_full_inbox_pushes_back_without_a_storm_and_calls_when_it_has_room() {
    let (mut alice, mut bob) = pair(|config| {
        (config.inbox.count, config.window) = (20, 5.try_into().unwrap());
        config.max_attempts = 1.try_into().unwrap();
    });
    numbers(0..400).into_iter().for_each(|text| _ = alice.say(text));
    let mut packets = 0;
    for _ in 0..3_600 {
        packets += talk(&mut alice, &mut bob);
        alice.wait(SECOND);
    }
    assert_eq!((bob.courier.stats().inbox.count, alice.events().len()), (20, 20));
    assert!(packets < 200, "{packets} packets in an hour");

    let mut read = Vec::new();
    for _ in 0..20 {
        talk(&mut alice, &mut bob);
        read.extend(bob.read());
    }
    assert_eq!(read, numbers(0..400));
}

#[test]
fn a_sender_hears_once_of_each_attempt_that_is_put_off() {
    let (mut alice, mut bob) = pair(|config| {
        answering(config);
        config.inbox.count = 1;
    });
    let [stored, refused] = ["a", "b"].map(|text| alice.say(text));
    bob.receive(&alice.packets());
    alice.send(Message::new("not the app's").channel(Some(Channel::Control)));
    bob.receive(&alice.packets());
    let replies = bob.packets();
    alice.receive(&replies);
    alice.receive(&replies);

    let deferrals = [(stored, Deferral::NotYet), (refused, Deferral::Full)];
    assert_eq!(alice.notices, deferrals.map(|(id, why)| Notice::Deferred { id, why }));
}

#[test]
fn held_messages_make_way_for_the_one_that_they_wait_for() {
    let (mut alice, mut bob) = pair(|config| config.inbox.bytes = 10);
    let ids = ["123456789", "12345"].map(|text| alice.say(text));
    bob.receive(alice.packets().iter().rev());
    assert_eq!(bob.read(), ["123456789"]);
    talk(&mut alice, &mut bob);
    assert_eq!(alice.events(), ids.map(|id| (id, delivered())));
    assert_eq!(bob.read(), ["12345"]);
}

#[test]
fn answering_one_message_does_not_make_the_next_be_sent_again() {
    let (mut alice, mut bob) = pair(answering);
    let ids = ["a", "b", "c"].map(|text| alice.say(text));
    let mut sent = talk(&mut alice, &mut bob);
    for id in ids {
        bob.call(|courier, _| courier.confirm(id.at_other_end(peer(1))));
        sent += talk(&mut alice, &mut bob);
    }
    assert_eq!((sent, alice.events().len()), (3, 3));
}

#[test]
fn an_app_that_answers_everything_can_answer_a_message_that_wants_no_ack() {
    let (mut alice, mut bob) = pair(answering);
    let id = alice.send(Message::new("").without_ack()).at_other_end(peer(1));
    talk(&mut alice, &mut bob);
    assert_eq!(bob.call(|courier, _| courier.answer(id, Answer::Reject(vec![1]))), Ok(()));
    assert_eq!((bob.read().len(), bob.packets().len()), (0, 0));
}
