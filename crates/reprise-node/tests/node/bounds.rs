//! What a peer can make a node keep, and what a node sends ahead of its answers.

use reprise_node::wire::{Body, Control, Letter, decode, encode};
use reprise_seal::{Envelope, Identity, Signed, Time};

use crate::util::*;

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
        let conversations = net[BOB].store.records.iter().filter(|(key, _)| key.name[0] == 0x20);
        conversations.map(|(_, record)| record.len()).sum::<usize>()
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
