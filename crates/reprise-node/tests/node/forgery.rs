//! What a relay, a carrier or a stranger on a link might try.

use reprise_node::wire::{Body, Control, Letter, encode};
use reprise_seal::{Envelope, Signed, Time};

use crate::util::*;

#[test]
fn no_altered_bit_of_a_message_or_an_ack_is_believed() {
    let mut net = Net::acquainted();
    let id = net.say(ALICE, BOB, "hello");
    let altered = |packet: &[u8]| {
        let flip = |at: usize| [&packet[..at], &[packet[at] ^ 1], &packet[at + 1..]].concat();
        (0..packet.len()).map(flip).collect::<Vec<_>>()
    };
    let message = net[ALICE].intercept();
    net[BOB].hear(link(ALICE), &altered(&message[0]));
    assert_eq!((net[BOB].read().len(), net[BOB].intercept().len()), (0, 0));
    assert_eq!(net[BOB].refusals(), [Refusal::Malformed, Refusal::Forged]);

    net[BOB].hear(link(ALICE), &message);
    let ack = net[BOB].intercept();
    net[ALICE].hear(link(BOB), &altered(&ack[0]));
    assert_eq!(net[ALICE].outcomes(), []);
    net[ALICE].hear(link(BOB), &ack);
    assert_eq!(net[ALICE].outcomes(), [(id, delivered())]);
}

#[test]
fn only_the_recipient_can_acknowledge() {
    let mut net = Net::acquainted();
    let id = net.say(ALICE, BOB, "hello");
    let message = net[ALICE].intercept();
    net[BOB].hear(link(ALICE), &message);
    let (alice, bob) = (net[ALICE].address, net[BOB].address);
    let ack = Envelope::between(&net[ALICE].identity, bob).open(&net[BOB].intercept()[0]).unwrap();

    let by_carol = Envelope::between(&net[CAROL].identity, alice).wrap(&ack);
    let reflected = Envelope::between(&net[ALICE].identity, bob).wrap(&ack);
    net[ALICE].hear(link(BOB), [&by_carol, &reflected, &ack]);
    net.connect(ALICE, CAROL);
    net[ALICE].hear(link(CAROL), [&by_carol]);
    assert_eq!(net[ALICE].stage(id), Stage::InFlight);
}

#[test]
fn a_welcome_that_is_replayed_after_a_restart_changes_nothing() {
    let mut net = Net::acquainted();
    let recording = net.overheard.clone();
    net[BOB].restart();
    net.connect(ALICE, BOB);
    let before = net[BOB].store.records.clone();
    net[BOB].hear(link(ALICE), &recording);
    assert_eq!((net[BOB].read().len(), &net[BOB].store.records), (0, &before));
    net.run();
    net.exchange(ALICE, BOB);
}

#[test]
fn a_control_frame_that_is_replayed_stale_early_or_unsigned_is_refused_by_name() {
    let mut net = Net::acquainted();
    let (bob, now) = (net[BOB].address, Time(net[BOB].now.0 / 1_000));
    let envelope = Envelope::between(&net[ALICE].identity, bob);
    let ask = |net: &mut Net, signer: usize, stamp| {
        let signed = Signed::new(&net[signer].identity, bob, stamp, encode(&Control::Ask(0)));
        let packet =
            envelope.wrap(&encode(&Letter { controls: vec![signed], body: Body::Nothing }));
        net[BOB].hear(link(ALICE), [&packet]);
        (net[BOB].intercept().len(), net[BOB].refusals())
    };

    assert_eq!(ask(&mut net, ALICE, now.before(7 * DAY)), (1, vec![]));
    net[BOB].restart();
    net.connect(ALICE, BOB);
    assert_eq!(ask(&mut net, ALICE, now.before(7 * DAY)), (0, vec![Refusal::Replayed]));
    assert_eq!(ask(&mut net, ALICE, now.before(7 * DAY + MINUTE)), (0, vec![Refusal::Stale]));
    assert_eq!(ask(&mut net, ALICE, now.after(3 * DAY)), (0, vec![Refusal::AheadOfClock]));
    assert_eq!(ask(&mut net, CAROL, now), (0, vec![Refusal::Forged]));
}

#[test]
fn a_relay_that_hands_out_its_own_key_package_reads_nothing_and_stops_nothing() {
    let mut net = Net::new();
    net.all_visit_relay([BOB, CAROL]);
    let carols = net.relay.one_time[&net[CAROL].address].clone();
    net.relay.one_time.insert(net[BOB].address, carols);
    net.go_online(ALICE);
    let id = net.say(ALICE, BOB, "hello");
    net.run();
    assert_eq!(
        (net[ALICE].stage(id), net[ALICE].refusals()),
        (Stage::Unsealed, vec![Refusal::Forged])
    );

    net.go_online(BOB);
    assert_eq!(net[ALICE].outcomes(), [(id, delivered())]);
}

#[test]
fn a_relay_cannot_pass_off_a_message_as_another_senders() {
    let mut net = Net::new();
    net.visit_relay(BOB);
    net.say(ALICE, BOB, "hello");
    net.visit_relay(ALICE);
    let carol = net[CAROL].address;
    net.relay.mail.values_mut().for_each(|(from, ..)| *from = carol);
    net.go_online(BOB);
    assert_eq!((net[BOB].read().len(), net[BOB].refusals()), (0, vec![Refusal::Forged]));
}

#[test]
fn an_impostor_with_a_recording_draws_nothing_away_from_the_relay() {
    let mut net = Net::acquainted();
    let recording = net.overheard.clone();
    net.part(ALICE, BOB);
    net.all_go_online([ALICE, BOB]);
    let claim = LinkInfo::to(net[BOB].address.peer());
    net[ALICE].link_up(link(ERIN), claim);
    net[ALICE].hear(link(ERIN), &recording);
    net.exchange(ALICE, BOB);
}

#[test]
fn a_neighbour_that_has_answered_is_preferred_to_the_relay() {
    let mut net = Net::acquainted();
    net.all_go_online([ALICE, BOB]);
    net.say(ALICE, BOB, "hello");
    assert!(net[ALICE].outgoing.iter().map(|&(on, _)| on).eq([link(BOB)]));
}
