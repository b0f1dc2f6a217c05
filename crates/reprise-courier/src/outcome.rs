//! What a sender learns of a message.

use alloc::{string::String, vec::Vec};

use serde::{Deserialize, Serialize};

use crate::{MessageId, Timestamp};

/// A message's terminal event. Each message has exactly one, and it waits on disk until the app
/// confirms it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Settled {
    /// What the send returned.
    pub id: MessageId,
    /// The message's [key](crate::Message::key).
    pub key: Option<String>,
    /// How it ended.
    pub outcome: Outcome,
    /// Empty unless it was to be [returned](crate::Message::returned).
    pub payload: Vec<u8>,
}

/// How a message ended.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    /// The receiver stored it.
    Delivered {
        /// Empty unless the receiving app gave one.
        #[serde(with = "serde_bytes")]
        answer: Vec<u8>,
    },
    /// The receiving app refused it.
    Rejected {
        /// Why, in the app's own terms.
        #[serde(with = "serde_bytes")]
        answer: Vec<u8>,
    },
    /// It asked for no ACK, and was handed to a link.
    Sent,
    /// It was given up.
    Failed {
        /// Why.
        reason: Failure,
        /// False only if it never left this device, and so cannot arrive.
        may_have_arrived: bool,
    },
}

impl Outcome {
    /// Whether the receiver took it.
    pub fn is_delivered(&self) -> bool {
        matches!(self, Self::Delivered { .. })
    }
}

/// Why a message was given up.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Failure {
    /// The app cancelled it.
    Cancelled,
    /// A newer message needed its room.
    Evicted,
    /// Its lifetime passed.
    Expired,
    /// Too many attempts went unanswered.
    RetriesExhausted,
    /// The receiver could never hold it.
    TooLarge,
    /// The file that arrived is not the one that was offered.
    HashMismatch,
    /// The file could not be read from the store.
    FileUnreadable,
    /// Its record was damaged on disk, at either end.
    Corrupt,
}

/// Where a message stands.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Status {
    /// It is in the outbox.
    Pending(Pending),
    /// It has ended, and its event is not confirmed yet.
    Settled(Outcome),
}

/// A message in the outbox.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pending {
    /// What the send returned.
    pub id: MessageId,
    /// What it is waiting for.
    pub stage: Stage,
    /// What it counts for against the outbox's cap.
    pub bytes: u64,
    /// How many attempts went unanswered.
    pub attempts: u32,
    /// Whether it is spared from eviction and from the limit on attempts.
    pub pinned: bool,
    /// Whether it has ever been given to a link.
    pub may_have_arrived: bool,
    /// When it will be given up.
    pub expires_at: Timestamp,
}

/// What a message in the outbox is waiting for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// To be sealed.
    Unsealed,
    /// A link, or its turn.
    Queued,
    /// Its ACK.
    InFlight,
    /// Its next attempt.
    BackingOff,
    /// The receiver, which has it and cannot say more yet, or has no room for it.
    AtReceiver,
    /// A relay or a carrier, which holds it.
    InCustody,
}
