use std::{mem, time::Duration};

use reprise_courier::*;

use crate::util::*;

const AT_ONCE: Duration = Duration::ZERO;

fn caller() -> Node {
    let mut node = Node::new(peer(2), |_| {});
    node.handle(Input::LineUp(node.peer));
    node
}

fn queue(node: &mut Node, text: &str) -> MessageId {
    node.send(Message::new(text).unordered().pinned().callable())
}

fn calls(node: &mut Node) -> Vec<MessageId> {
    mem::take(&mut node.calls)
}

/// Lets time pass until there is a call, and says how much did.
fn wait_for_call(node: &mut Node) -> Duration {
    let from = node.now;
    while node.calls.is_empty() {
        node.wait(node.courier.next_deadline().unwrap().since(node.now));
    }
    node.calls.clear();
    node.now.since(from)
}

#[test]
fn calls_are_made_one_at_a_time_and_their_answers_settle() {
    let mut node = caller();
    node.say("not callable");
    let [first, second] = ["first", "second"].map(|text| queue(&mut node, text));

    assert_eq!(calls(&mut node), [first]);
    assert_eq!(node.courier.payload(first), Some(&b"first"[..]));
    assert_eq!(node.pending(first).stage, Stage::InFlight);
    node.handle(Input::Called(first, CallResult::Accepted(b"yes")));
    assert_eq!(calls(&mut node), [second]);
    node.handle(Input::Called(second, CallResult::Rejected(b"no")));

    let (yes, no) = (b"yes".to_vec(), b"no".to_vec());
    let endings =
        [(first, Outcome::Delivered { answer: yes }), (second, Outcome::Rejected { answer: no })];
    assert_eq!((node.events(), calls(&mut node)), (endings.into(), vec![]));
}

#[test]
fn that_it_may_have_arrived_is_stored_before_the_call() {
    let mut node = Node::new(peer(2), |_| {});
    let id = queue(&mut node, "run");
    assert!(calls(&mut node).is_empty() && !node.pending(id).may_have_arrived);

    node.handle(Input::LineUp(node.peer));
    node.restart();
    assert!(calls(&mut node) == [id] && node.pending(id).may_have_arrived);
}

#[test]
fn an_unreachable_peer_is_called_ever_more_rarely_until_its_line_comes_up_again() {
    let mut node = caller();
    let id = queue(&mut node, "run");
    calls(&mut node);
    for most in [1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300].map(Duration::from_secs) {
        node.handle(Input::Called(id, CallResult::Unreachable(AT_ONCE)));
        assert!((most / 2..=most).contains(&wait_for_call(&mut node)));
    }

    node.handle(Input::Called(id, CallResult::Unreachable(AT_ONCE)));
    node.handle(Input::LineUp(node.peer));
    assert_eq!(calls(&mut node), [id]);
}

#[test]
fn a_busy_peer_is_left_for_as_long_as_it_asks_and_little_longer() {
    let mut node = caller();
    let id = queue(&mut node, "run");
    calls(&mut node);
    for _ in 0..20 {
        node.handle(Input::Called(id, CallResult::Busy(SECOND)));
        assert!((SECOND..3 * SECOND).contains(&wait_for_call(&mut node)));
    }
}

#[test]
fn a_message_that_is_put_off_or_always_fails_holds_up_no_other() {
    let mut node = caller();
    let [early, poison, good] = ["early", "poison", "good"].map(|text| queue(&mut node, text));

    node.handle(Input::Called(early, CallResult::NotYet(DAY)));
    assert_eq!(calls(&mut node), [early, poison]);
    node.handle(Input::Called(poison, CallResult::Unreachable(AT_ONCE)));
    node.wait(SECOND);
    assert_eq!(calls(&mut node), [good]);
}

#[test]
fn a_message_that_goes_both_ways_settles_once() {
    let (mut alice, mut bob) = pair(|_| {});
    alice.handle(Input::LineUp(alice.peer));
    let id = queue(&mut alice, "run");
    talk(&mut alice, &mut bob);
    alice.handle(Input::Called(id, CallResult::Rejected(b"late")));

    assert_eq!((calls(&mut alice), alice.events()), (vec![id], vec![(id, delivered())]));
    alice.assert_no_trace();
}

#[test]
fn a_message_that_is_turned_away_on_a_link_is_left_to_calls() {
    let (mut alice, mut bob) = pair(|config| {
        (config.inbox.bytes, config.acknowledge) = (10, Acknowledge::WhenAnswered);
    });
    let ids = ["more than ten bytes", "unwanted"].map(|text| queue(&mut alice, text));
    talk(&mut alice, &mut bob);
    let unwanted = bob.courier.inbox().next().unwrap().id;
    bob.call(|courier, _| courier.answer(unwanted, Answer::Reject(b"no".into()))).unwrap();
    talk(&mut alice, &mut bob);

    alice.restart();
    alice.connect();
    assert_eq!((alice.events(), alice.packets().len()), (vec![], 0));
    alice.handle(Input::LineUp(alice.peer));
    ids.into_iter().for_each(|id| alice.handle(Input::Called(id, CallResult::Accepted(b""))));
    assert_eq!(alice.events(), ids.map(|id| (id, delivered())));
}

#[test]
fn a_message_for_calls_alone_goes_on_no_link_and_is_never_sealed() {
    let mut node = caller();
    node.connect();
    node.send(Message::new("large").only_by_call());
    node.send(Message::new("large").only_by_call().needs_sealing());
    node.connect();

    assert_eq!((node.packets().len(), node.courier.unsealed(node.peer).count()), (0, 0));
    assert_eq!(calls(&mut node).len(), 1);
}

#[test]
fn a_returned_payload_is_in_the_event_after_a_restart() {
    let mut node = caller();
    node.send(Message::new("tape").lifetime(SECOND).returned());
    node.send(Message::new("other").lifetime(SECOND));
    node.wait(DAY);
    node.restart();

    let payloads: Vec<_> = node.courier.settled().map(|event| &event.payload[..]).collect();
    assert_eq!(payloads, [&b"tape"[..], b""]);
}
