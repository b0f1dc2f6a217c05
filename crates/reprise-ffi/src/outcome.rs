//! Where a message of ours stands, and how it ended.

use std::{
    collections::HashMap,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use reprise_client::{Address, Failure, MessageId, Outcome, Stage, Timestamp};

/// The year 9999, past which Python has no dates.
const LATEST_MILLIS: u64 = 253_370_764_800_000;

/// A message's one terminal event. It waits on disk until it is confirmed.
#[derive(uniffi::Record)]
pub struct Settled {
    /// What the send returned.
    pub id: MessageId,
    /// The key that it was sent with.
    pub key: Option<String>,
    /// In a group it is delivered only if every member has it.
    pub outcome: Outcome,
    /// How it ended for each member, if it was sent to a group.
    pub members: HashMap<Address, Outcome>,
}

impl From<reprise_client::Settled> for Settled {
    fn from(
        reprise_client::Settled { id, key, outcome, members, .. }: reprise_client::Settled,
    ) -> Self {
        Self { id, key, outcome, members: members.into_iter().collect() }
    }
}

/// How a message ended.
#[uniffi::remote(Enum)]
enum Outcome {
    /// The receiver stored it.
    Delivered { answer: Vec<u8> },
    /// The receiver refused it.
    Rejected { answer: Vec<u8> },
    /// It asked for no acknowledgement, and was handed to a link.
    Sent,
    /// It was given up.
    Failed { reason: Failure, may_have_arrived: bool },
}

/// Why a message was given up.
#[uniffi::remote(Enum)]
enum Failure {
    Cancelled,
    Evicted,
    Expired,
    RetriesExhausted,
    TooLarge,
    HashMismatch,
    FileUnreadable,
    Corrupt,
}

/// Where a message stands.
#[derive(uniffi::Enum)]
pub enum Status {
    /// It is in the outbox.
    Waiting { pending: Pending },
    /// It has ended, and its event is not confirmed yet.
    Ended { outcome: Outcome },
}

impl From<reprise_client::Status> for Status {
    fn from(status: reprise_client::Status) -> Self {
        match status {
            reprise_client::Status::Pending(pending) => Self::Waiting { pending: pending.into() },
            reprise_client::Status::Settled(outcome) => Self::Ended { outcome },
        }
    }
}

/// A message in the outbox.
#[derive(uniffi::Record)]
pub struct Pending {
    /// What the send returned.
    pub id: MessageId,
    /// What it is waiting for.
    pub stage: Stage,
    /// How many attempts went unanswered.
    pub attempts: u32,
    /// Whether it has ever been given to a link.
    pub may_have_arrived: bool,
    /// When it will be given up.
    pub expires_at: SystemTime,
}

impl From<reprise_client::Pending> for Pending {
    fn from(pending: reprise_client::Pending) -> Self {
        let reprise_client::Pending { id, stage, attempts, may_have_arrived, .. } = pending;
        Self { id, stage, attempts, may_have_arrived, expires_at: system_time(pending.expires_at) }
    }
}

pub(crate) fn system_time(Timestamp(millis): Timestamp) -> SystemTime {
    UNIX_EPOCH + Duration::from_millis(millis.min(LATEST_MILLIS))
}

/// What a message in the outbox is waiting for.
#[uniffi::remote(Enum)]
enum Stage {
    /// To be sealed, which takes a key package of its recipient's.
    Unsealed,
    /// A link, or its turn.
    Queued,
    /// Its acknowledgement.
    InFlight,
    /// Its next attempt.
    BackingOff,
    /// The receiver, which has it and cannot say more yet, or has no room for it.
    AtReceiver,
    /// A relay or a carrier, which holds it.
    InCustody,
}
