//! What a peer can make a node keep, and what a node sends ahead of its answers.

use reprise_node::wire::{Body, Control, Letter, decode, encode};
use reprise_seal::{Envelope, Identity, Signed, Time};

use crate::util::*;

fn bytes_of_conversations(device: &Device) -> usize {
    let conversations = device.store.records.iter().filter(|(key, _)| key.name[0] == 0x20);
    conversations.map(|(_, record)| record.len()).sum()
}

/// A stranger asks for five key packages. Returns how many of them are not the last-resort one.
fn one_time_packages_given(device: &mut Device, stranger: u8) -> usize {
    let last_resort = device.call(Node::last_resort_package).unwrap();
    let (identity, on) = (Identity::from_secret([stranger; 32]), link(stranger.into()));
    let (envelope, now) = (Envelope::between(&identity, device.address), device.now.0 / 1_000);
    device.link_up(on, LinkInfo::to(identity.address().peer()));
    let is_given_one = |&tag: &u64| {
        device.intercept();
        let ask = Signed::new(&identity, device.address, Time(now), encode(&Control::Ask(tag)));
        let letter = Letter { controls: vec![ask], body: Body::Nothing };
        device.hear(on, [&envelope.wrap(&encode(&letter))]);
        let answer = envelope.open(&device.intercept()[0]).unwrap();
        let Letter { controls, .. } = decode(&answer).unwrap();
        let Ok(Control::Keys(package)) = decode(&controls[0].body) else { panic!("no package") };
        package != last_resort.as_bytes()
    };
    (0..5).filter(is_given_one).count()
}

#[test]
fn a_peer_is_given_four_unused_packages_and_all_peers_256_with_the_last_resort() {
    let mut net = Net::new();
    let given: Vec<_> = (10..75).map(|peer| one_time_packages_given(&mut net[BOB], peer)).collect();
    assert_eq!((&given[..63], &given[63..]), (&[4; 63][..], &[3, 0][..]));
    assert_eq!(net[BOB].node.stats().key_packages, 256);
}

#[test]
fn a_fifth_conversation_takes_the_place_of_another() {
    let mut net = Net::new();
    let stored = [(); 6].map(|()| {
        net[ALICE].lose_store();
        net.skip(MINUTE);
        net.connect(ALICE, BOB);
        net.exchange(ALICE, BOB);
        net.part(ALICE, BOB);
        bytes_of_conversations(&net[BOB])
    });
    // A conversation is about a kilobyte, and a remembered handshake a few dozen bytes.
    let grew: Vec<_> = stored.windows(2).map(|pair| pair[1] > pair[0] + 500).collect();
    assert_eq!(grew, [true, true, true, false, false], "{stored:?}");
}

#[test]
fn a_relay_that_does_not_answer_is_sent_one_window() {
    for (bytes, window) in [(1, 64), (64 << 10, 4)] {
        let mut net = Net::new();
        net.all_go_online([ALICE, BOB]);
        net.exchange(ALICE, BOB);
        let bob = net[BOB].address;
        (0..=window).for_each(|_| _ = net[ALICE].send(bob, Message::new(vec![0; bytes])));
        assert_eq!(net[ALICE].outgoing.len(), window);
        net.run();
        assert_eq!(net[BOB].receive().len(), window + 1);
    }
}

/// Alice sends `count` messages that are never repeated, and only the last reaches Bob.
fn skip_all_but_one(net: &mut Net, count: usize) {
    let (bob, message) = (net[BOB].address.peer(), Message::new("once").without_ack());
    net[ALICE].call(|node, now| {
        (0..count).for_each(|_| _ = node.send(now, bob, message.clone()).unwrap());
    });
    let last = net[ALICE].intercept().pop();
    net[BOB].hear(link(ALICE), &last);
    net[ALICE].handle(Input::Tick);
    net.run();
    assert_eq!((net[ALICE].events().len(), net[BOB].read().len()), (count, 1));
}

#[test]
fn a_conversation_that_outgrows_256_kib_starts_again() {
    const BURST: usize = 100;
    let (mut net, mut stored) = (Net::acquainted(), Vec::new());
    while stored.is_sorted() && stored.len() * BURST < 10_000 {
        skip_all_but_one(&mut net, BURST);
        stored.push(bytes_of_conversations(&net[BOB]));
    }
    let [.., most, last] = stored[..] else { panic!() };
    // The record also has what else is kept about the peer, which is under a kilobyte.
    assert!((251 << 10..257 << 10).contains(&most) && last < 1 << 10, "{stored:?}");
    assert!((7_500..8_500).contains(&(stored.len() * BURST)), "{} bursts", stored.len());

    net.exchange(ALICE, BOB);
    net.exchange(BOB, ALICE);
    assert_eq!(net[BOB].refusals(), [Refusal::OutOfStep]);
}

#[test]
fn with_8192_notes_unsettled_a_steward_makes_no_commit_until_they_settle() {
    let mut net = Net::new();
    let [alice, bob, carol, dave] = [ALICE, BOB, CAROL, DAVE].map(|who| net[who].address);
    [BOB, CAROL, DAVE].into_iter().for_each(|other| net.connect(ALICE, other));
    let mut create = |steward: usize, others: &[Address]| {
        let group = net[steward].call(|node, now| node.create_group(now, others)).unwrap();
        net.skip(MINUTE);
        group
    };
    let (hers, his) = (create(ALICE, &[carol, dave]), [(); 64].map(|()| create(BOB, &[alice])));
    net.part(ALICE, BOB);

    // Each request is one note to Bob. With many groups, many share a write to the store.
    let ask_bob = |net: &mut Net, requests: usize| {
        net[ALICE].call(|node, _| {
            his[..requests].iter().for_each(|&group| node.remove_member(group, bob).unwrap());
        });
        net[ALICE].node.stats().courier.scheduled
    };
    let has = |net: &Net, member| {
        net[ALICE].node.groups().any(|it| it.id == hers && it.members.contains(&member))
    };
    let removes = |net: &mut Net, member| {
        net[ALICE].call(|node, _| node.remove_member(hers, member)).unwrap();
        net.run();
        !has(net, member)
    };
    (0..127).for_each(|_| _ = ask_bob(&mut net, 64));
    assert_eq!((ask_bob(&mut net, 63), removes(&mut net, carol)), (8_191, true));
    assert_eq!((ask_bob(&mut net, 1), removes(&mut net, dave)), (8_192, false));
    assert_eq!(ask_bob(&mut net, 1), 8_193);

    net.skip(8 * DAY);
    net.skip(HOUR);
    assert!(!has(&net, dave));
}
