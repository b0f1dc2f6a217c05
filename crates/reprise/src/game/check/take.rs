use reprise_game::tape::{InputBits, Recorder, Tape};
use reprise_replay::Checkpoint;

/// A seed and a tape to play.
pub struct Take {
    /// Where it is from.
    pub name: String,
    pub seed: u64,
    /// What its device saw, if it was played on this very version.
    pub claims: Vec<Checkpoint>,
    bits: InputBits,
    frames: u32,
    bytes: Vec<u8>,
}

impl Take {
    pub fn new(
        name: String,
        seed: u64,
        bits: InputBits,
        inputs: impl Iterator<Item = u64>,
    ) -> Self {
        let mut recorder = Recorder::new(bits, Vec::new());
        inputs.for_each(|input| recorder.record(input));
        let (frames, bytes) = (recorder.frames(), recorder.finish());
        Self { name, seed, claims: Vec::new(), bits, frames, bytes }
    }

    pub fn frames(&self) -> u32 {
        self.frames
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn tape(&self) -> Tape<'_> {
        Tape::new(self.bits, self.frames, &self.bytes).expect("a recorder wrote it")
    }

    /// The run of a player who quit after `frames`.
    pub fn first(&self, frames: u32) -> Self {
        let inputs = self.tape().inputs().take(frames as usize);
        Self::new(self.name.clone(), self.seed, self.bits, inputs)
    }
}
