use reprise_courier::{Failure, Outcome};
use strum::{EnumIter, IntoStaticStr};

/// Something that an engine did.
#[derive(Debug, Clone, Copy, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case", prefix = "outcome: ")]
pub enum Seen {
    Queued,
    QueuedInReservedRoom,
    KeyRepeated,
    Refused,
    RolledBack,
    Sealed,
    Unsealed,
    MessageReceived,
    FileReceived,
    ReceivedThoughFailed,
    Delivered,
    DeliveredWithAnswer,
    Rejected,
    SentWithoutAck,
    Cancelled,
    Evicted,
    Expired,
    RetriesExhausted,
    TooLarge,
    HashMismatch,
    FileUnreadable,
    FailedWithoutLeaving,
    OwedAfterHealing,
    WaitedOutAbandonedFile,
}

impl Seen {
    /// `None` for an outcome that no fault here should cause.
    pub fn of(outcome: &Outcome) -> Option<Self> {
        Some(match outcome {
            Outcome::Delivered { answer } if answer.is_empty() => Self::Delivered,
            Outcome::Delivered { .. } => Self::DeliveredWithAnswer,
            Outcome::Rejected { .. } => Self::Rejected,
            Outcome::Sent => Self::SentWithoutAck,
            Outcome::Failed { reason, .. } => match reason {
                Failure::Cancelled => Self::Cancelled,
                Failure::Evicted => Self::Evicted,
                Failure::Expired => Self::Expired,
                Failure::RetriesExhausted => Self::RetriesExhausted,
                Failure::TooLarge => Self::TooLarge,
                Failure::HashMismatch => Self::HashMismatch,
                Failure::FileUnreadable => Self::FileUnreadable,
                Failure::Corrupt => return None,
            },
        })
    }
}
