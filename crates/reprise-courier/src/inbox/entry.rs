use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::{
    File, MessageId,
    clock::Instant,
    wire::{Chunks, Offer, Reply},
};

/// A message that has arrived. It waits on disk until the app confirms it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Received {
    /// Its [peer](MessageId::peer) is the sender.
    pub id: MessageId,
    /// What was sent or, with a file, the note about it.
    pub payload: Vec<u8>,
    /// A whole file, checked against its hash. It is deleted when the message is confirmed.
    pub file: Option<File>,
}

/// What the receiving app tells the sender.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Answer {
    /// The message settles as [`Delivered`](crate::Outcome::Delivered), with these bytes.
    Accept(#[serde(with = "serde_bytes")] Vec<u8>),
    /// The message settles as [`Rejected`](crate::Outcome::Rejected), with these bytes.
    Reject(#[serde(with = "serde_bytes")] Vec<u8>),
}

impl Answer {
    /// Room for a signed verdict. Anything longer is a message of its own.
    pub const MAX_BYTES: usize = 4_096;

    pub(crate) fn bytes(&self) -> &[u8] {
        let (Self::Accept(bytes) | Self::Reject(bytes)) = self;
        bytes
    }
}

/// Why an answer was not taken. The message is as it was.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum AnswerError {
    #[error("the message is not in the inbox")]
    Unknown,
    #[error("the sender is not waiting for an answer; see Config::acknowledge")]
    NotAwaited,
    #[error("an answer may have at most {} bytes", Answer::MAX_BYTES)]
    TooLarge,
}

#[derive(Debug)]
pub(crate) struct Entry {
    pub message: Received,
    pub state: State,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum State {
    /// An earlier message is missing. It is not acknowledged yet, so it may be dropped for room,
    /// and its sender keeps writing until the gap is filled or given up.
    Held,
    /// A file that is not whole, or not hashed yet.
    Arriving { offer: Offer, arrived: Chunks, last_chunk_at: Instant },
    /// The app can read it.
    Ready { serial: u64, owes_answer: bool },
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredEntry<'a> {
    state: State,
    file: Option<File>,
    #[serde(with = "serde_bytes")]
    payload: &'a [u8],
}

impl Entry {
    pub fn from_stored(id: MessageId, StoredEntry { state, file, payload }: StoredEntry) -> Self {
        Self { message: Received { id, payload: payload.into(), file }, state }
    }

    pub fn stored(&self) -> StoredEntry<'_> {
        StoredEntry { state: self.state, file: self.message.file, payload: &self.message.payload }
    }

    pub fn bytes(&self) -> u64 {
        let file = self.message.file.map_or(0, |file| file.size);
        file.saturating_add(self.message.payload.len() as u64)
    }

    /// What its sender is told, now and for each duplicate.
    pub fn reply(&self) -> Reply<'static> {
        match self.state {
            State::Arriving { offer, arrived, .. } if arrived.missing < offer.chunks() => {
                Reply::Have(arrived)
            }
            State::Ready { owes_answer: false, .. } => Reply::DELIVERED,
            State::Arriving { .. } | State::Ready { .. } => Reply::NotYet,
            State::Held => Reply::Held,
        }
    }

    pub fn needs_hashing(&self) -> bool {
        matches!(self.state, State::Arriving { offer, arrived, .. } if arrived.missing == offer.chunks())
    }
}
