use reprise_courier::Capacity;
use reprise_node::{
    hop::{Hop, NotHeld},
    wire::{Body, Letter, encode},
};
use reprise_seal::Envelope;

use crate::util::*;

/// Alice and Bob have met once. The other three carry.
fn with_carriers(carry: Carry) -> Net {
    let mut net = Net::with(|who, config| config.carry = (who >= CAROL).then_some(carry));
    net.meet(ALICE, BOB);
    net
}

#[test]
fn a_carrier_brings_text_and_a_file_and_brings_the_acks_back() {
    let mut net = with_carriers(Carry::default());
    let (bob, file) = (net[BOB].address, net[ALICE].file(&[7; 1_000_000]));
    let ids = [net.say(ALICE, BOB, "a secret"), net[ALICE].send(bob, file)];
    net.meet(ALICE, CAROL);
    assert_eq!(ids.map(|id| net[ALICE].stage(id)), [Stage::InCustody; 2]);
    let readable = |record: &Vec<u8>| contains(record, b"secret") || contains(record, &[7; 32]);
    assert!(!net[CAROL].store.records.values().any(readable));
    net[CAROL].restart();

    net.meet(CAROL, BOB);
    assert_eq!(net[BOB].received_file().map(<[u8]>::len), Some(1_000_000));
    assert_eq!(
        (net[BOB].read(), net[CAROL].read()),
        (vec!["a secret".into(), "a file".into()], vec![])
    );
    net.meet(CAROL, ALICE);
    assert_eq!(net[ALICE].outcomes(), ids.map(|id| (id, delivered())));
    assert_eq!(net[CAROL].node.stats().carrying, Capacity::default());
}

#[test]
fn strangers_are_introduced_by_a_carrier_that_has_met_the_recipient_or_by_one_more_round() {
    for meetings in [&[BOB, ALICE, BOB][..], &[ALICE, BOB, ALICE, BOB]] {
        let mut net = Net::with(|who, config| config.carry = (who == CAROL).then(Carry::default));
        net.say(ALICE, BOB, "hello");
        meetings.iter().for_each(|&who| net.meet(CAROL, who));
        assert_eq!(net[BOB].read(), ["hello"], "{meetings:?}");
    }
}

#[test]
fn a_device_carries_only_if_it_has_chosen_to() {
    let mut net = Net::acquainted();
    net.part(ALICE, BOB);
    let id = net.say(ALICE, BOB, "hello");
    net.connect(ALICE, CAROL);
    let deposit = Hop::Deposit { tag: 1, to: net[BOB].address, lifetime_s: 60, packet: b"unasked" };
    let letter = encode(&Letter { controls: vec![], body: Body::Hop(deposit) });
    let packet = Envelope::between(&net[ALICE].identity, net[CAROL].address).wrap(&letter);
    net[CAROL].hear(link(ALICE), [&packet]);
    assert_eq!(net[CAROL].notices, [Notice::Carrying(Carrying::Refused)]);

    net.meet(CAROL, BOB);
    assert_eq!((net[ALICE].stage(id), net[BOB].read().len()), (Stage::Queued, 0));
}

#[test]
fn a_packet_passes_through_no_more_carriers_than_the_limit() {
    for (hops, arrives) in [(2, false), (3, true)] {
        let mut net = with_carriers(Carry { hops, ..Carry::default() });
        net.say(ALICE, BOB, "hello");
        let path = [ALICE, CAROL, DAVE, ERIN, BOB];
        path.windows(2).for_each(|pair| net.meet(pair[0], pair[1]));
        path.windows(2).rev().for_each(|pair| net.meet(pair[0], pair[1]));
        assert_eq!(net[BOB].read().len(), usize::from(arrives));
        assert_eq!(net[ALICE].outcomes().len(), usize::from(arrives));
    }
}

#[test]
fn a_neighbour_gets_half_the_room_and_pushes_out_nothing_of_the_carriers_own() {
    let room = Capacity { count: 20, bytes: 1 << 20 };
    let mut net = with_carriers(Carry { room, ..Carry::default() });
    (0..500).for_each(|number| _ = net.say(CAROL, ERIN, number));
    (0..50).for_each(|number| _ = net.say(ALICE, BOB, number));
    net.meet(ALICE, CAROL);

    assert_eq!(net[CAROL].node.stats().carrying.count, 10);
    assert_eq!((net[CAROL].node.outbox().count(), net[CAROL].outcomes()), (500, vec![]));
    let (peer, link) = (net[BOB].address, link(CAROL));
    assert!(net[ALICE].notices.contains(&Notice::NotHeld {
        peer,
        link,
        why: NotHeld::SenderQuota
    }));
}

#[test]
fn cargo_goes_when_it_expires_and_when_the_disk_is_needed() {
    let mut net = with_carriers(Carry::default());
    let bob = net[BOB].address;
    net[ALICE].send(bob, Message::new("soon").lifetime(HOUR));
    net.say(ALICE, BOB, "later");
    net.meet(ALICE, CAROL);
    net.skip(2 * HOUR);
    assert_eq!(net[CAROL].node.stats().carrying.count, 1);

    net[CAROL].commits_to_fail = 1;
    net.say(CAROL, ERIN, "her own");
    assert_eq!(net[CAROL].node.stats().carrying.count, 0);
    assert!(!net[CAROL].store.records.keys().any(|key| key.name[0] == 0x0b));
}

#[test]
fn a_carrier_keeps_what_the_recipient_has_no_room_for() {
    let mut net = Net::with(|who, config| {
        (config.carry, config.delivery.inbox.count) = ((who == CAROL).then(Carry::default), 2);
    });
    net.meet(ALICE, BOB);
    (0..4).for_each(|number| _ = net.say(ALICE, BOB, number));
    net.meet(ALICE, CAROL);
    net.connect(CAROL, BOB);
    assert_eq!(net[BOB].read(), numbers(0..2));
    net.wait(MINUTE);
    assert_eq!(net[BOB].read(), numbers(2..4));
}

#[test]
fn an_ack_that_was_made_after_the_carrier_left_goes_with_it_the_next_time() {
    let mut net = with_carriers(Carry::default());
    let (bob, file) = (net[BOB].address, net[ALICE].file(&[7; 100_000]));
    let id = net[ALICE].send(bob, file);
    net.meet(ALICE, CAROL);
    net[BOB].hashes_slowly = true;
    net.meet(CAROL, BOB);
    net[BOB].restart();
    assert_eq!(net[BOB].read(), ["a file"]);

    net.meet(CAROL, BOB);
    net.meet(CAROL, ALICE);
    assert_eq!(net[ALICE].outcomes(), [(id, delivered())]);
}

#[test]
fn wherever_a_meeting_is_cut_the_next_brings_the_ack() {
    for packets in 0..4 {
        let mut net = with_carriers(Carry::default());
        let id = net.say(ALICE, BOB, "hello");
        net.meet(ALICE, CAROL);
        let (bob, carol) = (net[BOB].address.peer(), net[CAROL].address.peer());
        net[CAROL].link_up(link(BOB), LinkInfo::to(bob));
        net[BOB].link_up(link(CAROL), LinkInfo::to(carol));
        let mail = net[CAROL].intercept();
        net[BOB].intercept();
        net[BOB].hear(link(CAROL), &mail);
        let answers = net[BOB].intercept();
        net[CAROL].hear(link(BOB), &answers[..answers.len().saturating_sub(packets)]);
        net.part(CAROL, BOB);

        net.meet(CAROL, BOB);
        net.meet(CAROL, ALICE);
        assert_eq!(net[ALICE].outcomes(), [(id, delivered())], "without the last {packets}");
    }
}
