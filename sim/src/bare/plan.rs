//! The shape of one run, as its seed picks it.

use std::{num::NonZero, time::Duration};

use reprise_courier::{Acknowledge, Capacity, Config, PeerId, WhenFull};

use crate::{bare::Dice, clock::DAY};

/// Every node has room for this, so that some message can always get through.
pub const ALWAYS_FITS: usize = 16;

#[derive(Debug)]
pub struct Plan {
    /// Milliseconds. Every wait is some multiple of it, so that timers and delays race.
    pub beat: u64,
    /// How many times an app acts before the healing.
    pub turns: u32,
    /// The longest wait between turns.
    pub pause: u64,
    /// The most messages that one turn sends.
    pub burst: u32,
    /// One message in this many has each unusual option.
    pub plainness: u32,
    /// One message in this many has a file.
    pub file_rarity: u32,
    pub configs: Vec<Config>,
}

impl Plan {
    pub fn draw(dice: &mut Dice) -> Self {
        let beat = dice.pick(&[10, 100, 1_000]);
        let nodes = dice.pick(&[2, 2, 2, 2, 2, 3, 3, 4]);
        Self {
            beat,
            turns: dice.rng.u32(10..120) * if dice.one_in(500) { 50 } else { 1 },
            pause: beat * dice.pick(&[1, 2, 4, 16]) / 4,
            burst: dice.pick(&[1, 1, 3, 6]),
            plainness: dice.pick(&[3, 6, 20]),
            file_rarity: dice.pick(&[2, 8, 8, 1_000]),
            configs: (0..nodes).map(|_| config(dice, beat)).collect(),
        }
    }
}

pub fn peer_id(node: usize) -> PeerId {
    PeerId::from_bytes([node as u8 + 1; 32])
}

pub fn node_of(peer: PeerId) -> usize {
    usize::from(peer.to_bytes()[0]) - 1
}

fn config(dice: &mut Dice, beat: u64) -> Config {
    let beats = |n| Duration::from_millis(beat * n);
    Config {
        outbox: capacity(dice, &[1, 2, 4, 8, 16, 40]),
        media_outbox: capacity(dice, &[1, 2, 4]),
        when_full: dice.pick(&[WhenFull::Evict, WhenFull::Refuse]),
        inbox: capacity(dice, &[1, 2, 4, 8, 40]),
        media_inbox: capacity(dice, &[1, 2, 4, 8]),
        max_message_bytes: dice.pick(&[ALWAYS_FITS as u32 * 2, 100, 1 << 20, 1 << 20]),
        max_events: dice.pick(&[1, 4, 30, 30]),
        acknowledge: dice.pick(&[Acknowledge::WhenStored, Acknowledge::WhenAnswered]),
        ack_timeout: beats(dice.pick(&[1, 3, 10])),
        first_backoff: beats(dice.pick(&[0, 1, 1, 4])),
        max_backoff: beats(dice.pick(&[2, 8, 30, 300])),
        max_attempts: nonzero(dice, &[1, 2, 5, 8, 24, 24]),
        lifetime: if dice.one_in(4) { beats(30) } else { Duration::from_millis(7 * DAY) },
        custody_patience: beats(10),
        window: nonzero(dice, &[1, 2, 4, 128]),
        chunk_bytes: NonZero::new(dice.pick(&[1, 3, 8, 8, 50, 16 << 10])).expect("none is zero"),
    }
}

fn capacity(dice: &mut Dice, counts: &[usize]) -> Capacity {
    let bytes = dice.pick(&[ALWAYS_FITS as u64 * 3, 200, 1 << 20, 1 << 20]);
    Capacity { count: dice.pick(counts), bytes }
}

fn nonzero(dice: &mut Dice, options: &[u32]) -> NonZero<u32> {
    NonZero::new(dice.pick(options)).expect("none is zero")
}
