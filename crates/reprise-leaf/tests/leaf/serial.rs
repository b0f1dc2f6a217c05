use fastrand::Rng;
use reprise_leaf::serial::{Decoder, MAX_PACKET_BYTES, encode};

fn decode(decoder: &mut Decoder, bytes: &[u8]) -> Vec<Vec<u8>> {
    bytes.iter().filter_map(|&byte| decoder.push(byte)).collect()
}

#[test]
fn the_format_is_pinned() {
    assert_eq!(encode(&[7, 0, 9]), [0, 3, 1, 7, 6, 9, 0x58, 0x16, 0x6b, 0xe5, 0]);
}

#[test]
fn packets_of_every_length_get_across_and_a_longer_one_is_dropped() {
    let mut decoder = Decoder::new();
    for (len, byte) in (0..=MAX_PACKET_BYTES).flat_map(|len| [(len, 0), (len, 0xff)]) {
        assert_eq!(decode(&mut decoder, &encode(&vec![byte; len])), [vec![byte; len]]);
    }
    let line = [encode(&[1; MAX_PACKET_BYTES + 1]), vec![1; 100_000], encode(b"next")].concat();
    assert_eq!(decode(&mut decoder, &line), [b"next"]);
    assert_eq!(decoder.dropped(), 2);
}

#[test]
fn noise_costs_only_the_frames_that_it_touches() {
    for seed in 0..100 {
        let (mut rng, mut decoder) = (Rng::with_seed(seed), Decoder::new());
        for _ in 0..50 {
            let packet: Vec<_> = (0..rng.usize(..300)).map(|_| rng.u8(..4) * 85).collect();
            let mut frame = encode(&packet);
            let (inside, fault) = (rng.usize(1..frame.len() - 1), rng.u8(..8));
            match fault {
                0 => frame[inside] ^= 1 << rng.u8(..8),
                1 => drop(frame.remove(inside)),
                2 => frame.insert(inside, rng.u8(1..)),
                3 => frame.truncate(inside),
                4 => drop(frame.splice(..0, (0..rng.usize(..2_000)).map(|_| rng.u8(..)))),
                _ => {}
            }
            let expected = Vec::from_iter((fault > 3).then_some(packet));
            assert_eq!(decode(&mut decoder, &frame), expected, "seed {seed}");
        }
    }
}
