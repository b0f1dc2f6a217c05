use reprise_game::tape::{InputBits, Recorder};
use reprise_integrity::{Inspection, Key, Millis, Play, signals::Thresholds};
use reprise_protocol::{Pause, Timeline};
use sha2::{Digest, Sha256};

/// A run on a ticket that was issued at 0.
#[derive(Clone)]
pub struct Run {
    pub tick_rate: Option<u32>,
    pub bits: u8,
    pub inputs: Vec<u64>,
    pub timeline: Timeline,
    pub received_at: Millis,
    pub seed: u64,
}

pub fn key() -> Key {
    Key::new(&[7; 32])
}

/// The same for the same seed.
pub fn numbers(seed: u64) -> impl Iterator<Item = u64> {
    (0u64..).map(move |at| Sha256::digest([seed, at].map(u64::to_le_bytes).concat())[0].into())
}

impl Run {
    pub fn of(tick_rate: Option<u32>, bits: u8, inputs: impl IntoIterator<Item = u64>) -> Self {
        let inputs = inputs.into_iter().collect();
        Self { tick_rate, bits, inputs, timeline: Timeline::default(), received_at: 0, seed: 1 }
    }

    pub fn tape(&self, frames: u32) -> Vec<u8> {
        let mut recorder = Recorder::new(InputBits::new(self.bits).unwrap(), Vec::new());
        self.inputs[..frames as usize].iter().for_each(|&input| recorder.record(input));
        recorder.finish()
    }

    /// Each is so many frames, at a time.
    pub fn stamped(mut self, stamps: impl IntoIterator<Item = (u32, Millis)>) -> Self {
        for (frames, at) in stamps {
            let digest = Sha256::digest(self.tape(frames)).into();
            self.timeline.stamps.push(key().stamp("ticket", frames, &digest, at));
        }
        self
    }

    pub fn paused(mut self, after: u32, millis: u32) -> Self {
        self.timeline.pauses.push(Pause { after, millis });
        self
    }

    pub fn received_at(self, received_at: Millis) -> Self {
        Self { received_at, ..self }
    }

    pub fn inspect(&self) -> Inspection {
        let frames = self.inputs.len() as u32;
        let play = Play {
            ticket: "ticket",
            issued_at: 0,
            received_at: self.received_at,
            is_fresh: true,
            shared_seed: Some(self.seed),
            tick_rate: self.tick_rate,
            input_bits: InputBits::new(self.bits).unwrap(),
            analog_mask: 0,
            frames,
            tape: &self.tape(frames),
            timeline: &serde_json::to_vec(&self.timeline).unwrap(),
        };
        play.inspect(&key(), &Thresholds::default())
    }
}
