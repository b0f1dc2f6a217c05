use reprise_courier::{Mtu, PeerId, SendError};
use reprise_node::wire::{Body, Control, Letter, Sealed, decode};
use reprise_seal::{Envelope, Heading};

use crate::util::*;

/// Sends a message, and returns the conversation and the epoch that it was sealed in.
fn heading_of_next(net: &mut Net, from: usize, to: usize) -> Heading {
    net.say(from, to, "ping");
    let (_, packet) = net[from].outgoing.last().unwrap();
    let letter = Envelope::between(&net[to].identity, net[from].address).open(packet).unwrap();
    let Letter { body: Body::Courier(frame), .. } = decode(&letter).unwrap() else { panic!() };
    let payload = &frame[..frame.len() - 4];
    let heading = (0..payload.len()).find_map(|at| match decode(&payload[at..]) {
        Ok(Sealed::Pair(mls)) => Heading::of(mls).ok(),
        _ => None,
    });
    net.run();
    assert_eq!(net[to].read(), ["ping"]);
    heading.unwrap()
}

#[test]
fn a_first_message_waits_in_the_outbox_and_starts_a_conversation_by_itself() {
    let mut net = Net::new();
    let id = net.say(ALICE, BOB, "a secret between two");
    net.wait(DAY);
    assert_eq!(net[ALICE].stage(id), Stage::Unsealed);

    net.connect(ALICE, BOB);
    assert_eq!(net[BOB].read(), ["a secret between two"]);
    assert_eq!(net[ALICE].outcomes(), [(id, delivered())]);
    assert!(!net.overheard.iter().any(|packet| contains(packet, b"secret")));
}

#[test]
fn the_payload_is_hidden_even_from_a_thief_of_both_identities() {
    let mut net = Net::acquainted();
    net.say(ALICE, BOB, "a secret between two");
    let envelope = Envelope::between(&net[BOB].identity, net[ALICE].address);
    let letter = envelope.open(&net[ALICE].intercept()[0]).unwrap();
    assert!(!contains(&letter, b"secret"));
}

#[test]
fn with_no_key_package_a_message_expires_without_having_left() {
    let mut net = Net::new();
    net.go_online(ALICE);
    let id = net.say(ALICE, BOB, "hello");
    net.wait(8 * DAY);
    let expired = Outcome::Failed { reason: Failure::Expired, may_have_arrived: false };
    assert_eq!(net[ALICE].outcomes(), [(id, expired)]);
}

#[test]
fn what_is_no_address_is_refused() {
    let mut net = Net::new();
    let mut ids = (0..).flat_map(|byte| reprise_seal::GroupId::from_bytes([byte; 32]));
    let unknown_group = ids.next().unwrap().peer();
    let own = net[ALICE].address.peer();
    for to in [PeerId::NOBODY, unknown_group, own] {
        let sent = net[ALICE].call(|node, now| node.send(now, to, Message::new("hello")));
        assert_eq!(sent, Err(SendError::UnknownRecipient));
    }
}

#[test]
fn both_write_first_while_apart_and_end_in_one_conversation() {
    let mut net = Net::new();
    net.all_visit_relay([ALICE, BOB]);
    net.say(ALICE, BOB, "from alice");
    net.go_online(ALICE);
    net.relay.mail.clear();
    net.go_offline(ALICE);
    net.say(BOB, ALICE, "from bob");
    net.visit_relay(BOB);

    net.connect(ALICE, BOB);
    assert_eq!(
        (net[ALICE].read(), net[BOB].read()),
        (vec!["from bob".into()], vec!["from alice".into()])
    );
    assert_eq!([ALICE, BOB].map(|who| net[who].node.stats().sealed), [1, 1]);
    assert_eq!(heading_of_next(&mut net, ALICE, BOB), heading_of_next(&mut net, BOB, ALICE));
}

#[test]
fn five_hundred_arrive_in_reverse_and_each_was_sealed_once() {
    let mut net = Net::with(|_, config| config.delivery.window = 500.try_into().unwrap());
    net.connect(ALICE, BOB);
    net.exchange(ALICE, BOB);
    (0..500).for_each(|number| _ = net.say(ALICE, BOB, number));
    let packets = net[ALICE].intercept();
    net[BOB].hear(link(ALICE), packets.iter().rev());
    net.run();
    assert_eq!(net[BOB].read(), numbers(0..500));
    assert_eq!(net[ALICE].node.stats().sealed, 1 + 500);
}

#[test]
fn beyond_the_window_of_skipped_keys_they_are_sealed_again() {
    let mut net = Net::with(|_, config| {
        (config.delivery.window, config.delivery.outbox.count) = (1_100.try_into().unwrap(), 1_100);
    });
    net.connect(ALICE, BOB);
    net.exchange(ALICE, BOB);
    (0..1_100).for_each(|number| _ = net.say(ALICE, BOB, number));
    let last = net[ALICE].intercept().pop();
    net[BOB].hear(link(ALICE), &last);
    net.wait(MINUTE);
    assert_eq!(net[BOB].refusals(), [Refusal::OutOfStep]);
    assert_eq!(net[BOB].read(), numbers(0..1_100));
}

#[test]
fn a_lost_conversation_is_started_again_and_what_was_pending_is_sealed_anew() {
    for loser in [ALICE, BOB] {
        let mut net = Net::acquainted();
        net.part(ALICE, BOB);
        let ids = [1, 2, 3].map(|number| net.say(ALICE, BOB, number));
        let conversations =
            net[loser].store.records.iter_mut().filter(|(key, _)| key.name[0] == 0x20);
        conversations.for_each(|(_, record)| record[9] ^= 1);
        net[loser].restart();

        net.connect(ALICE, BOB);
        assert_eq!(net[loser].store.set_aside.len(), 1);
        assert_eq!(net[BOB].read(), numbers(1..4));
        assert_eq!(net[ALICE].outcomes(), ids.map(|id| (id, delivered())));
        net.exchange(BOB, ALICE);
        net.exchange(ALICE, BOB);
    }
}

#[test]
fn keys_are_updated_each_day_even_when_one_side_only_listens() {
    let mut net = Net::acquainted();
    let first = heading_of_next(&mut net, ALICE, BOB);
    for _ in 0..4 {
        net.skip(DAY);
        heading_of_next(&mut net, ALICE, BOB);
    }
    let last = heading_of_next(&mut net, ALICE, BOB);
    assert_eq!((&last.group, last.epoch), (&first.group, first.epoch + 4));
    assert_eq!((net[ALICE].refusals(), net[BOB].refusals()), (vec![], vec![]));
}

#[test]
fn a_message_of_an_old_epoch_opens_for_as_long_as_it_can_live_and_is_then_sealed_again() {
    // By the day it is the epoch's age that ends it, and by the hour the number of later ones.
    for (epoch, epochs, sealings) in [(DAY, 6, 1), (DAY, 10, 2), (HOUR, 7, 1), (HOUR, 20, 2)] {
        let mut net = Net::with(|_, config| config.key_update = epoch);
        net.connect(ALICE, BOB);
        net.exchange(ALICE, BOB);
        net.exchange(BOB, ALICE);
        let bob = net[BOB].address;
        net[ALICE].send(bob, Message::new("late").unordered().lifetime(30 * DAY).pinned());
        let late = net[ALICE].intercept();
        // Bob alone writes, and only Alice's answers to him get through.
        for _ in 0..epochs {
            net[ALICE].now = net[ALICE].now.after(epoch);
            net[BOB].pass(epoch);
            net.say(BOB, ALICE, "news");
            let news = net[BOB].intercept();
            net[ALICE].hear(link(BOB), &news);
            let answers = net[ALICE].intercept();
            let envelope = Envelope::between(&net[BOB].identity, net[ALICE].address);
            let has_no_message = |packet: &&Vec<u8>| match decode(&envelope.open(packet).unwrap()) {
                Ok(Letter { body: Body::Courier(frame), .. }) => frame.len() < 50,
                _ => true,
            };
            net[BOB].hear(link(ALICE), answers.iter().filter(has_no_message));
        }
        let before = net[ALICE].node.stats().sealed;
        net[BOB].hear(link(ALICE), &late);
        net.run();
        assert_eq!(net[BOB].read(), ["late"]);
        assert_eq!(1 + net[ALICE].node.stats().sealed - before, sealings, "{epochs} of {epoch:?}");
    }
}

#[test]
fn a_handshake_rides_with_messages_only_until_it_is_answered() {
    let mut net = Net::new();
    net.connect(ALICE, BOB);
    net.exchange(ALICE, BOB);
    net.say(ALICE, BOB, [b'x'; 100].escape_ascii());
    let message = net[ALICE].intercept();
    net[BOB].hear(link(ALICE), &message);
    let ack = net[BOB].intercept();
    assert!(message[0].len() <= 320 && ack[0].len() <= 64, "{message:?} {ack:?}");

    let envelope = Envelope::between(&net[BOB].identity, net[ALICE].address);
    let has_welcome = |packet: &&Vec<u8>| {
        let Ok(letter) = envelope.open(packet) else { return false };
        let Letter { controls, .. } = decode(&letter).unwrap();
        controls.iter().any(|it| matches!(decode(&it.body), Ok(Control::Welcome { .. })))
    };
    assert_eq!(net.overheard.iter().filter(has_welcome).count(), 1);
}

#[test]
fn the_largest_message_and_a_file_cross_a_link_of_twenty_bytes() {
    let mut net = Net::with(|_, config| config.delivery.max_message_bytes = 70_000);
    net.connect_by(ALICE, BOB, |info| LinkInfo { mtu: Mtu::MIN, ..info });
    let (bob, file) = (net[BOB].address, net[ALICE].file(&[7; 20_000]));
    net[ALICE].send(bob, Message::new([1; 70_000]));
    net[ALICE].send(bob, file);
    net.run();
    assert_eq!(net[BOB].received_file(), Some(&[7; 20_000][..]));
    assert_eq!(net[BOB].receive()[0].payload, [1; 70_000]);
    assert!(net.overheard.iter().all(|packet| packet.len() <= 20));
}

#[test]
fn clocks_that_differ_by_a_day_give_delivery_or_a_refusal_that_names_the_clock() {
    let mut net = Net::new();
    net[ALICE].pass(DAY);
    net.connect(ALICE, BOB);
    net.exchange(ALICE, BOB);
    net.exchange(BOB, ALICE);

    net.connect(CAROL, ALICE);
    let id = net.say(CAROL, ALICE, "hello");
    net.run();
    assert_eq!(net[CAROL].stage(id), Stage::Unsealed);
    let [why] = net[CAROL].refusals()[..] else { panic!() };
    assert!(why.to_string().contains("clocks"), "{why}");
}

#[test]
fn a_welcome_that_is_always_refused_is_made_ever_more_seldom() {
    let mut net = Net::new();
    net[ALICE].pass(3 * DAY);
    net.visit_relay(BOB);
    net.all_go_online([ALICE, BOB]);
    let id = net.say(ALICE, BOB, "hello");
    net.run();
    net.wait(HOUR);
    assert!(net[BOB].refusals().contains(&Refusal::AheadOfClock));
    assert!(net[ALICE].node.stats().sealed <= 10);

    net[BOB].pass(3 * DAY);
    net.wait(HOUR);
    assert_eq!(net[ALICE].outcomes(), [(id, delivered())]);
}
