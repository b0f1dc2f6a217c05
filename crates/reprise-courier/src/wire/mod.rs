//! What couriers say to each other. `docs/courier-wire.md` has it byte by byte.

mod fragments;

use alloc::{borrow::Cow, vec::Vec};
use core::num::NonZeroU16;

use serde::{Deserialize, Serialize};

pub(crate) use fragments::{Arrival, MAX_FRAME_BYTES};
pub use fragments::{Fragments, Reassembly};

use crate::{
    Answer, codec,
    id::{Lane, Number},
};

#[derive(Debug)]
pub(crate) struct Malformed;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Frame<'a> {
    Message {
        number: Number,
        /// How far below it the sender's lowest unsettled number is. Nothing lower will be sent.
        above_floor: u64,
        kind: Kind,
        #[serde(with = "serde_bytes")]
        payload: &'a [u8],
    },
    Reply {
        number: Number,
        #[serde(borrow)]
        reply: Reply<'a>,
    },
    Chunk {
        number: Number,
        index: u64,
        #[serde(with = "serde_bytes")]
        bytes: &'a [u8],
    },
    /// The inbox that was full has room again.
    Room,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Kind {
    WantsAck,
    WantsNoAck,
    Offer(Offer),
}

/// A file that the sender has. Every attempt starts with this, and the reply says what is missing,
/// so resuming a transfer is no different from starting one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Offer {
    pub size: u64,
    pub chunk_bytes: NonZeroU16,
    pub sha256: [u8; 32],
}

impl Offer {
    pub fn chunks(&self) -> u64 {
        self.size.div_ceil(self.chunk_bytes.get().into())
    }

    /// Where chunk `index` starts, which is also the size of those before it.
    pub fn offset(&self, index: u64) -> u64 {
        index.saturating_mul(self.chunk_bytes.get().into()).min(self.size)
    }

    pub fn len(&self, index: u64) -> usize {
        (self.size - self.offset(index)).min(self.chunk_bytes.get().into()) as usize
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Reply<'a> {
    Delivered(#[serde(borrow, with = "serde_bytes")] Cow<'a, [u8]>),
    Rejected(#[serde(borrow, with = "serde_bytes")] Cow<'a, [u8]>),
    /// It is stored, and waits for the app's answer or for its hash.
    NotYet,
    /// It is not stored, for lack of room.
    Full,
    TooLarge,
    HashMismatch,
    Have(Chunks),
    /// It is stored, and waits for an earlier message.
    Held,
    /// It came before, and its record or its answer has since been damaged.
    Lost,
    /// The key of the sealed bytes with this checksum is gone. A later sealing is not meant.
    CannotOpen(u32),
    /// The last of a file's chunks came through a holder, and those from this one on are not whole.
    Gap(u64),
}

impl Reply<'_> {
    pub const DELIVERED: Reply<'static> = Reply::Delivered(Cow::Borrowed(&[]));
}

impl From<Answer> for Reply<'static> {
    fn from(answer: Answer) -> Self {
        match answer {
            Answer::Accept(bytes) => Self::Delivered(bytes.into()),
            Answer::Reject(bytes) => Self::Rejected(bytes.into()),
        }
    }
}

/// The chunks of a file that have arrived: all below `missing`, and a few after it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Chunks {
    pub missing: u64,
    /// Bit `n` stands for chunk `missing + n`.
    ahead: u16,
}

impl Chunks {
    /// Chunks in flight. A message may find them ahead of it in a link's buffers, so they are few.
    pub const WINDOW: u64 = u16::BITS as u64;

    /// Whether `index` is in the window and has not arrived.
    pub fn wants(&self, index: u64) -> bool {
        index
            .checked_sub(self.missing)
            .is_some_and(|n| n < Self::WINDOW && self.ahead >> n & 1 == 0)
    }

    /// Notes a chunk that it [`wants`](Self::wants).
    pub fn add(&mut self, index: u64) {
        self.ahead |= 1 << (index - self.missing);
        let complete = self.ahead.trailing_ones();
        self.missing += u64::from(complete);
        self.ahead = self.ahead.unbounded_shr(complete);
    }

    pub fn is_further_than(&self, other: &Self) -> bool {
        (self.missing, self.ahead.count_ones()) > (other.missing, other.ahead.count_ones())
    }
}

impl<'a> Frame<'a> {
    pub fn encode(&self) -> Vec<u8> {
        codec::encode(self)
    }

    pub fn decode(bytes: &'a [u8]) -> Result<Self, Malformed> {
        codec::decode(bytes).ok().filter(Self::makes_sense).ok_or(Malformed)
    }

    /// The message that a frame is, going by its first bytes and so without its checksum.
    pub fn message_starting(start: &[u8]) -> Option<Number> {
        const MESSAGE: u8 = 0;
        let number = start.strip_prefix(&[codec::VERSION, MESSAGE])?;
        postcard::take_from_bytes(number).ok().map(|(number, _)| number)
    }

    fn makes_sense(&self) -> bool {
        match self {
            Self::Message { number, above_floor, kind, .. } => {
                let lane = number.stream.lane;
                let fits_lane = match kind {
                    Kind::WantsAck => lane != Lane::MEDIA,
                    Kind::WantsNoAck => lane != Lane::MEDIA && !lane.is_ordered(),
                    Kind::Offer(_) => lane == Lane::MEDIA,
                };
                fits_lane && *above_floor <= number.seq && number.seq <= Number::MAX_SEQ
            }
            Self::Reply { reply: Reply::Delivered(answer) | Reply::Rejected(answer), .. } => {
                answer.len() <= Answer::MAX_BYTES
            }
            Self::Reply { .. } | Self::Chunk { .. } | Self::Room => true,
        }
    }
}
