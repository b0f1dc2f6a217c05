//! The tape: every frame's input, packed without gaps, least significant bit first.
//!
//! ```
//! use reprise_game::tape::{InputBits, Recorder, Tape};
//!
//! let bits = InputBits::new(4).expect("between 1 and 64");
//! let mut recorder = Recorder::new(bits, Vec::new());
//! [1, 2, 3].into_iter().for_each(|input| recorder.record(input));
//! let bytes = recorder.finish();
//! assert_eq!(bytes, [0x21, 0x03]);
//! assert!(Tape::new(bits, 3, &bytes)?.inputs().eq([1, 2, 3]));
//! # Ok::<(), reprise_game::tape::TapeError>(())
//! ```

use core::fmt;

/// The longest tape of any game.
pub const MAX_BYTES: u64 = 8 << 20;

/// How many bits of input one frame has: 1 to 64.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct InputBits(u8);

impl InputBits {
    /// `None` unless `bits` is 1 to 64.
    pub const fn new(bits: u8) -> Option<Self> {
        if matches!(bits, 1..=64) { Some(Self(bits)) } else { None }
    }

    /// The number of bits.
    pub const fn get(self) -> u8 {
        self.0
    }

    /// The exact length of a tape of `frames`.
    pub const fn tape_bytes(self, frames: u32) -> u64 {
        (frames as u64 * self.0 as u64).div_ceil(8)
    }

    /// The most frames that fit in [`MAX_BYTES`].
    pub const fn max_frames(self) -> u32 {
        (MAX_BYTES * 8 / self.0 as u64) as u32
    }

    const fn mask(self) -> u64 {
        u64::MAX >> (64 - self.0)
    }
}

/// Why some bytes are not a tape.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum TapeError {
    /// The bytes are not exactly as many as the frames need.
    Length {
        /// What the frames need.
        expected: u64,
        /// What there is.
        found: u64,
    },
    /// The last byte has bits set past the last frame.
    UnusedBitsSet,
}

impl fmt::Display for TapeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Length { expected, found } => {
                write!(f, "the tape has {found} bytes, and its frames need {expected}")
            }
            Self::UnusedBitsSet => f.write_str("the tape has bits set after its last frame"),
        }
    }
}

impl core::error::Error for TapeError {}

/// A checked tape. A sequence of inputs has exactly one.
#[derive(Debug, Clone, Copy)]
pub struct Tape<'a> {
    bits: InputBits,
    frames: u32,
    bytes: &'a [u8],
}

impl<'a> Tape<'a> {
    /// Checks that `bytes` hold `frames` inputs and nothing else.
    pub fn new(bits: InputBits, frames: u32, bytes: &'a [u8]) -> Result<Self, TapeError> {
        let (expected, found) = (bits.tape_bytes(frames), bytes.len() as u64);
        if expected != found {
            return Err(TapeError::Length { expected, found });
        }
        let used = u64::from(frames) * u64::from(bits.0) % 8;
        if used != 0 && bytes.last().is_some_and(|last| last >> used != 0) {
            return Err(TapeError::UnusedBitsSet);
        }
        Ok(Self { bits, frames, bytes })
    }

    /// The number of frames.
    pub fn frames(&self) -> u32 {
        self.frames
    }

    /// Each frame's input, in order.
    pub fn inputs(&self) -> impl ExactSizeIterator<Item = u64> + use<'a> {
        let Self { bits, frames, bytes } = *self;
        let mut bytes = bytes.iter();
        let (mut window, mut held) = (0u128, 0);
        (0..frames).map(move |_| {
            while held < bits.0 {
                window |= u128::from(bytes.next().copied().unwrap_or(0)) << held;
                held += 8;
            }
            let input = window as u64 & bits.mask();
            window >>= bits.0;
            held -= bits.0;
            input
        })
    }
}

/// Packs inputs into anything that takes bytes.
#[derive(Debug, Clone)]
pub struct Recorder<Sink> {
    bits: InputBits,
    frames: u32,
    window: u128,
    held: u8,
    sink: Sink,
}

impl<Sink: Extend<u8>> Recorder<Sink> {
    /// Starts an empty tape.
    pub fn new(bits: InputBits, sink: Sink) -> Self {
        Self { bits, frames: 0, window: 0, held: 0, sink }
    }

    /// Appends a frame. Bits past the game's width are dropped.
    pub fn record(&mut self, input: u64) {
        self.window |= u128::from(input & self.bits.mask()) << self.held;
        self.held += self.bits.0;
        self.frames += 1;
        while self.held >= 8 {
            self.sink.extend([self.window as u8]);
            self.window >>= 8;
            self.held -= 8;
        }
    }

    /// The number of frames so far.
    pub fn frames(&self) -> u32 {
        self.frames
    }

    /// Writes the last, partly used byte and gives the sink back.
    pub fn finish(mut self) -> Sink {
        if self.held > 0 {
            self.sink.extend([self.window as u8]);
        }
        self.sink
    }
}
