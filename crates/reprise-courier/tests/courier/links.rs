use reprise_courier::*;

use crate::util::*;

const CHEAP: LinkId = LinkId(1);
const DEAR: LinkId = LinkId(2);

fn with_two_links() -> (Node, Node) {
    let mut nodes = [2, 1].map(|other| Node::new(peer(other), |_| {}));
    for node in &mut nodes {
        for (link, cost) in [(DEAR, 9), (CHEAP, 1)] {
            node.connect_by(link, LinkInfo { cost, ..LinkInfo::to(node.peer) });
        }
    }
    nodes.into()
}

fn links_of(packets: &[Packet]) -> Vec<LinkId> {
    packets.iter().map(|packet| packet.link).collect()
}

#[test]
fn when_the_cheapest_link_goes_down_the_next_takes_over_at_once() {
    let (mut alice, mut bob) = with_two_links();
    alice.say("hello");
    alice.handle(Input::LinkDown(CHEAP));
    let packets = alice.packets();
    assert_eq!(links_of(&packets), [CHEAP, DEAR]);
    bob.receive(&packets[1..]);
    assert_eq!(links_of(&bob.packets()), [DEAR], "the ACK goes back the way that works");
}

#[test]
fn a_link_that_swallows_packets_is_passed_over_for_a_while() {
    let (mut alice, mut bob) = with_two_links();
    alice.say("hello");
    alice.wait(11 * SECOND);
    let packets = alice.packets();
    bob.receive(&packets[1..]);
    talk(&mut alice, &mut bob);
    alice.say("again");
    assert_eq!(links_of(&[packets, alice.packets()].concat()), [CHEAP, DEAR, DEAR]);

    alice
        .courier
        .outbox()
        .collect::<Vec<_>>()
        .iter()
        .for_each(|pending| _ = alice.cancel(pending.id));
    alice.wait(300 * SECOND);
    alice.say("later");
    assert_eq!(links_of(&alice.packets()), [CHEAP]);
}

#[test]
fn a_long_message_crosses_a_lossy_twenty_byte_link_that_no_one_attempt_would() {
    let (mut alice, mut bob) = pair(|_| {});
    for node in [&mut alice, &mut bob] {
        node.connect_by(LINK, LinkInfo { mtu: Mtu::MIN, ..LinkInfo::to(node.peer) });
    }
    let text = "0123456789".repeat(500);
    let id = alice.say(&text);
    for attempt in 0..3 {
        let packets = alice.packets();
        assert!(packets.len() > 300 && packets.iter().all(|packet| packet.bytes.len() <= 20));
        assert_eq!(bob.courier.inbox().count(), 0);
        bob.receive(packets.iter().skip(attempt).step_by(3).rev());
        alice.receive(&bob.packets());
        alice.wait(12 * SECOND);
    }
    assert_eq!((alice.events(), bob.read()), (vec![(id, delivered())], vec![text]));
}

#[test]
fn a_slow_link_is_not_timed_out_in_the_middle_of_a_frame() {
    let (mut alice, mut bob) = pair(|_| {});
    alice.connect_by(LINK, LinkInfo { mtu: Mtu::MIN, ..LinkInfo::to(peer(2)) });
    alice.handle(Input::LinkFull(LINK));
    let id = alice.say("x".repeat(1_000));
    for _ in 0..73 {
        alice.wait(SECOND);
        alice.courier.handle(alice.now, Input::LinkReady(LINK));
        let Some(Output::Transmit { packet, .. }) = alice.courier.poll() else { panic!("stalled") };
        alice.handle(Input::LinkFull(LINK));
        bob.handle(Input::Packet(LINK, &packet));
    }
    talk(&mut alice, &mut bob);
    assert_eq!(alice.events(), [(id, delivered())]);
}

#[test]
fn a_frame_that_is_half_sent_stops_when_its_message_settles() {
    let (mut alice, _) = pair(|_| {});
    alice.connect_by(LINK, LinkInfo { mtu: Mtu::MIN, ..LinkInfo::to(peer(2)) });
    alice.handle(Input::LinkFull(LINK));
    let id = alice.say("x".repeat(1_000));
    alice.courier.handle(alice.now, Input::LinkReady(LINK));
    assert!(matches!(alice.courier.poll(), Some(Output::Transmit { .. })));
    alice.cancel(id);
    assert_eq!(alice.packets().len(), 0);
}

#[test]
fn a_third_link_gets_its_turn_when_two_cheaper_ones_are_silent() {
    let (mut alice, _) = with_two_links();
    alice.send(Message::new("hello").pinned());
    alice.wait(DAY);
    alice.connect_by(LINK, LinkInfo { cost: 99, ..LinkInfo::to(peer(2)) });
    alice.wait(DAY);
    alice.packets();
    alice.wait(1_000 * SECOND);
    assert!(links_of(&alice.packets()).contains(&LINK));
}

#[test]
fn a_message_too_large_to_be_put_together_fails_by_name() {
    let (mut alice, _) = pair(|_| {});
    let (_, mut bob) = pair(|config| config.max_message_bytes = 1_000);
    alice.connect_by(LINK, LinkInfo { mtu: Mtu::new(32_000).unwrap(), ..LinkInfo::to(peer(2)) });
    let (large, small) = (alice.say("x".repeat(200_000)), alice.say("small"));
    talk(&mut alice, &mut bob);
    assert_eq!(alice.events(), [(large, failed(Failure::TooLarge, true)), (small, delivered())]);
}

#[test]
fn a_new_link_repeats_nothing_in_flight_and_takes_over_a_transfer_if_it_is_cheaper() {
    let (mut alice, mut bob) = pair(|_| {});
    alice.connect_by(LINK, LinkInfo { cost: 5, ..LinkInfo::to(peer(2)) });
    let file = alice.file(&[0; 10]);
    let id = alice.send(file);
    bob.receive(&alice.packets());
    alice.receive(&bob.packets());
    alice.say("in flight");
    alice.packets();

    alice.connect_by(DEAR, LinkInfo { cost: 9, ..LinkInfo::to(peer(2)) });
    alice.connect_by(CHEAP, LinkInfo { cost: 1, ..LinkInfo::to(peer(2)) });
    let sent: Vec<_> = alice.packets().iter().map(|packet| (packet.link, packet.message)).collect();
    assert_eq!(sent, [(CHEAP, Some(id))]);
}
