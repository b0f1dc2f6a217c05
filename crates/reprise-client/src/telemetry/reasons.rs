//! The client's own events. Each engine enum has an exhaustive match, so a new variant does not
//! compile until it has a name, and no variant's fields can reach a row.

use reprise_courier::Deferral;

use super::{Schema, SchemaError};
use crate::{Carrying, Failure, Neighbour, NotHeld, Refusal, SendError};

/// An enum whose variants are the reasons of one kind.
pub(super) trait Reason {
    const KIND: &str;
    const ALL: &[&str];

    fn name(&self) -> &'static str;
}

macro_rules! reasons {
    ($kind:literal: $type:ty { $($variant:ident => $name:literal),* $(,)? }) => {
        impl Reason for $type {
            const KIND: &str = $kind;
            const ALL: &[&str] = &[$($name),*];

            fn name(&self) -> &'static str {
                match self {
                    $(Self::$variant { .. } => $name),*
                }
            }
        }
    };
}

pub(super) enum Delivered {
    Timed,
    /// It was sent before this start, or while telemetry was off, and is timed from then on.
    Resumed,
}

pub(super) enum Ended {
    Rejected,
    SentWithoutAck,
}

pub(super) enum LinkChange {
    PeerUp,
    PeerDown,
    PeerFailed,
    RelayReady,
    RelayFailed,
}

pub(super) enum StoreFault {
    Corrupt,
    Failed,
}

reasons!("sends_delivered": Delivered { Timed => "timed", Resumed => "resumed" });
reasons!("sends_ended": Ended { Rejected => "rejected", SentWithoutAck => "sent_without_ack" });
reasons!("sends_held": Neighbour { Relay => "relay", Device => "carrier" });
reasons!("store_faults": StoreFault { Corrupt => "corrupt", Failed => "failed" });
reasons!("sends_failed": Failure {
    Cancelled => "cancelled",
    Evicted => "evicted",
    Expired => "expired",
    RetriesExhausted => "retries_exhausted",
    TooLarge => "too_large",
    HashMismatch => "hash_mismatch",
    FileUnreadable => "file_unreadable",
    Corrupt => "corrupt",
});
reasons!("sends_refused": SendError {
    TooLarge => "too_large",
    KeyTooLong => "key_too_long",
    OutboxFull => "outbox_full",
    TooManyEvents => "too_many_events",
    NotReserved => "not_reserved",
    NotLoaded => "not_loaded",
    UnknownRecipient => "unknown_recipient",
    NobodyElse => "nobody_else",
    FileToGroup => "file_to_group",
});
reasons!("sends_deferred": NotHeld {
    TooLarge => "too_large",
    SenderQuota => "sender_quota",
    MailboxFull => "mailbox_full",
    Unavailable => "unavailable",
});
reasons!("sends_deferred": Deferral { Full => "receiver_full", NotYet => "receiver_not_yet" });
reasons!("packets_carried": Carrying {
    Took => "took",
    Refused => "refused",
    PassedOn => "passed_on",
    HandedOver => "handed_over",
    Dropped => "dropped",
});
reasons!("seal_failures": Refusal {
    Malformed => "malformed",
    Forged => "forged",
    Replayed => "replayed",
    Stale => "stale",
    AheadOfClock => "ahead_of_clock",
    KeyPackageExpired => "key_package_expired",
    KeyPackageNotYetValid => "key_package_not_yet_valid",
    KeyPackageUnknown => "key_package_unknown",
    KeyGone => "key_gone",
    OutOfStep => "out_of_step",
    NotAMember => "not_a_member",
    Invalid => "invalid",
});
reasons!("link_changes": LinkChange {
    PeerUp => "peer_up",
    PeerDown => "peer_down",
    PeerFailed => "peer_failed",
    RelayReady => "relay_ready",
    RelayFailed => "relay_failed",
});

pub(super) const QUEUES: [&str; 5] = ["outbox", "media_outbox", "inbox", "media_inbox", "carrying"];

/// What can come of submitting a run: the server's codes, acceptance, and no answer.
const RUN_OUTCOMES: &str = "accepted unreachable unauthenticated ticket_not_found not_your_ticket \
    too_large invalid_input ticket_spent ticket_expired too_fast busy invalid_encoding \
    hash_mismatch trapped out_of_fuel frames_after_end result_mismatch timed_out worker_failed \
    rate_limited";

const COUNTED: [(&str, &[&str]); 8] = [
    (Ended::KIND, Ended::ALL),
    (Failure::KIND, Failure::ALL),
    (SendError::KIND, SendError::ALL),
    (Neighbour::KIND, Neighbour::ALL),
    (Carrying::KIND, Carrying::ALL),
    (Refusal::KIND, Refusal::ALL),
    (LinkChange::KIND, LinkChange::ALL),
    (StoreFault::KIND, StoreFault::ALL),
];

pub(super) fn schema() -> Result<Schema, SchemaError> {
    let mut schema = Schema::new();
    schema.time(Delivered::KIND, Delivered::ALL)?;
    COUNTED.into_iter().try_for_each(|(kind, reasons)| schema.count(kind, reasons))?;
    schema.count(Deferral::KIND, &[Deferral::ALL, NotHeld::ALL].concat())?;
    schema.count("runs_submitted", &Vec::from_iter(RUN_OUTCOMES.split(' ')))?;
    schema.watch(&QUEUES)?;
    Ok(schema)
}
