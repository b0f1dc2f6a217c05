//! A generated run, and the server's part in it.

use reprise_game::tape::{InputBits, Recorder};
use reprise_integrity::{Inspection, Key, Play, signals::Thresholds};
use reprise_protocol::Timeline;
use sha2::{Digest, Sha256};

/// Times are in milliseconds since its ticket was issued.
#[derive(Clone)]
pub struct Run {
    pub tick_rate: Option<u32>,
    pub input_bits: InputBits,
    pub analog_mask: u64,
    pub frames: u32,
    pub tape: Vec<u8>,
    pub shared_seed: Option<u64>,
    pub timeline: Timeline,
    pub received_at: f64,
}

impl Run {
    pub fn of(tick_rate: Option<u32>, bits: u8, inputs: &[u64]) -> Self {
        let input_bits = InputBits::new(bits).expect("between 1 and 64");
        let mut recorder = Recorder::new(input_bits, Vec::new());
        inputs.iter().for_each(|&input| recorder.record(input));
        Self {
            tick_rate,
            input_bits,
            analog_mask: 0,
            frames: recorder.frames(),
            tape: recorder.finish(),
            shared_seed: None,
            timeline: Timeline::default(),
            received_at: 0.0,
        }
    }

    /// For where only the pace matters. A frame is one byte.
    pub fn lasting(tick_rate: u32, millis: f64) -> Self {
        let frames = (millis * f64::from(tick_rate) / 1e3).ceil() as u64;
        let inputs: Vec<_> = (0..frames).map(|frame| frame / 97 % 4).collect();
        Self::of(Some(tick_rate), 8, &inputs)
    }

    pub fn millis_of(&self, frames: u32) -> f64 {
        f64::from(frames) * 1e3 / f64::from(self.tick_rate.unwrap_or(1))
    }

    /// For a run made by [`lasting`](Self::lasting).
    pub fn stamp(&mut self, frames: u32, at: f64) {
        let digest = Sha256::digest(&self.tape[..frames as usize]).into();
        self.timeline.stamps.push(key().stamp(TICKET, frames, &digest, at as i64));
    }

    pub fn inspect(&self) -> Inspection {
        let play = Play {
            ticket: TICKET,
            issued_at: 0,
            received_at: self.received_at as i64,
            is_fresh: self.shared_seed.is_none(),
            shared_seed: self.shared_seed,
            tick_rate: self.tick_rate,
            input_bits: self.input_bits,
            analog_mask: self.analog_mask,
            frames: self.frames,
            tape: &self.tape,
            timeline: &serde_json::to_vec(&self.timeline).expect("it has no maps"),
        };
        play.inspect(&key(), &Thresholds::default())
    }

    /// On a board with no pause budget, and any allowance.
    pub fn is_witnessed(&self) -> bool {
        self.inspect().paused == Ok(0)
    }

    pub fn is_flagged(&self, signal: &str) -> bool {
        self.inspect().flags.iter().any(|flag| flag.signal() == signal)
    }
}

const TICKET: &str = "ticket";

fn key() -> Key {
    Key::new(&[1; 32])
}
