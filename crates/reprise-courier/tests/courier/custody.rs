use reprise_courier::*;

use crate::util::*;

const RELAY: LinkId = LinkId(7);
const CARRIER: LinkId = LinkId(8);

/// The two have no direct link.
fn apart() -> (Node, Node) {
    let (mut alice, mut bob) = pair(|config| config.chunk_bytes = 10.try_into().unwrap());
    for node in [&mut alice, &mut bob] {
        node.handle(Input::LinkDown(LINK));
        meet(node, RELAY);
    }
    (alice, bob)
}

fn meet(node: &mut Node, link: LinkId) {
    node.handle(Input::HolderUp(link, LinkInfo::to(node.peer), Holder(link.0)));
}

#[test]
fn custody_uses_up_no_attempts_and_suspends_neither_the_ack_nor_the_lifetime() {
    let (mut alice, mut bob) = apart();
    let ids = ["carried", "mislaid"].map(|text| alice.send(Message::new(text).unordered()));
    let at_relay = alice.packets();
    ids.iter().for_each(|&id| alice.handle(Input::Held(RELAY, id)));
    alice.restart();
    meet(&mut alice, RELAY);
    assert_eq!((alice.packets().len(), alice.pending(ids[0]).stage), (0, Stage::InCustody));

    bob.receive(&at_relay[..1]);
    alice.receive(&bob.packets());
    alice.wait(7 * DAY);
    assert_eq!(alice.events(), [(ids[0], delivered()), (ids[1], failed(Failure::Expired, true))]);
}

#[test]
fn a_holder_that_may_have_dropped_a_message_is_given_it_again_ever_more_seldom() {
    let (mut alice, _) = apart();
    let id = alice.say("hello");
    let mut copies = 0;
    while let Some(Status::Pending(_)) = alice.courier.status(id) {
        copies += alice.packets().len();
        alice.handle(Input::Held(RELAY, id));
        alice.now = alice.courier.next_deadline().unwrap();
        alice.handle(Input::Tick);
    }
    assert_eq!(copies, 15);
}

#[test]
fn what_one_holder_has_still_goes_to_the_next_and_to_a_direct_link() {
    let (mut alice, _) = apart();
    let id = alice.say("hello");
    alice.handle(Input::Held(RELAY, id));
    meet(&mut alice, CARRIER);
    alice.handle(Input::Held(CARRIER, id));
    alice.connect();
    assert!(alice.packets().iter().map(|packet| packet.link).eq([RELAY, CARRIER, LINK]));
}

#[test]
fn a_file_is_poured_into_a_holder_and_resumes_from_a_gap() {
    let (mut alice, mut bob) = apart();
    let file = alice.file(&[7; 1_000]);
    let id = alice.send(file);
    let mut poured = alice.packets();
    assert_eq!(poured.len(), 1 + 100);
    alice.handle(Input::Held(RELAY, id));

    poured.remove(1 + 60);
    bob.receive(&poured);
    let replies = bob.packets();
    assert_eq!(replies.len(), 2, "one for the offer, and one for the gap");
    alice.receive(&replies);
    alice.wait(2 * SECOND);
    let again = alice.packets();
    assert_eq!(again.len(), 1 + 40);
    bob.receive(&again);
    alice.receive(&bob.packets());
    assert_eq!(alice.events(), [(id, delivered())]);
}
