use reprise_courier::*;

use crate::util::*;

/// The manual's examples, by their labels.
fn example(label: &str) -> Vec<u8> {
    let manual = include_str!("../../../../docs/courier-wire.md");
    let line = manual.lines().find_map(|line| line.strip_prefix(label)).unwrap();
    line.split_whitespace().map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect()
}

fn checksummed(bytes: &[u8]) -> Vec<u8> {
    [bytes, &reprise_courier::codec::checksum(bytes).to_le_bytes()].concat()
}

#[test]
fn the_manuals_frames_are_what_is_sent() {
    let (mut alice, mut bob) = pair(|_| {});
    alice.say("hi");
    let message = alice.packets();
    bob.receive(&message);
    assert_eq!(message[0].bytes, example("message:"));
    assert_eq!(bob.packets()[0].bytes, example("reply:"));
}

#[test]
fn a_malformed_packet_is_counted_and_dropped() {
    let (_, mut bob) = pair(|_| {});
    let good = example("message:");
    let body = &good[..good.len() - 4];
    let with = |at: usize, byte: u8| checksummed(&[&body[..at], &[byte], &body[at + 1..]].concat());

    let mut bad: Vec<_> = (0..good.len()).map(|len| good[..len].to_vec()).collect();
    bad.extend((0..good.len() * 8).map(|bit| {
        let mut flipped = good.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        flipped
    }));
    let (version, frame, lane, above_floor, kind) = (0, 1, 2, 8, 9);
    bad.extend([with(version, 2), with(frame, 9), with(lane, 9), with(lane, 6)]);
    bad.extend([with(above_floor, 1), with(kind, 1), checksummed(&[body, &[0]].concat())]);
    for (count, packet) in (1..).zip(&bad) {
        bob.handle(Input::Packet(LINK, packet));
        assert_eq!(bob.courier.stats().malformed, count, "{packet:02x?}");
    }
    assert_eq!((bob.packets().len(), bob.store.records.len()), (0, 0));

    bob.handle(Input::Packet(LINK, &good));
    assert_eq!(bob.read(), ["hi"]);
}

#[test]
fn fragments_that_never_end_are_dropped_at_the_limit() {
    let (_, mut bob) = pair(|_| {});
    for index in 0..=18 {
        assert_eq!(bob.courier.stats().malformed, 0);
        bob.handle(Input::Packet(LINK, &[&[0x81, 0, 0, index, 0, 0], &[0; 65_536][..]].concat()));
    }
    assert_eq!(bob.courier.stats().malformed, 1);
}

#[test]
fn a_frame_has_one_last_piece() {
    let (_, mut bob) = pair(|_| {});
    for index in [8, 9] {
        bob.handle(Input::Packet(LINK, &[0xc1, 0, 0, index, 0, 0, 0]));
    }
    assert_eq!(bob.courier.stats().malformed, 1);
}
