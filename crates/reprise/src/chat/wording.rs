//! The client's states, in a user's words.

use reprise_client::{Carrying, Failure, Outcome, Stage};

pub fn stage(stage: Stage) -> &'static str {
    match stage {
        Stage::Unsealed => "waiting for their key package",
        Stage::Queued => "waiting for a way to them",
        Stage::InFlight | Stage::BackingOff => "waiting for their receipt",
        Stage::AtReceiver => "waiting for them to take it",
        Stage::InCustody => "held by a relay or a carrier",
    }
}

/// `None` if it did not fail.
pub fn failure(outcome: &Outcome) -> Option<String> {
    let (reason, may_have_arrived) = match outcome {
        Outcome::Delivered { .. } | Outcome::Sent => return None,
        Outcome::Rejected { .. } => return Some("refused".into()),
        Outcome::Failed { reason, may_have_arrived } => (reason, *may_have_arrived),
    };
    let reason = match reason {
        Failure::Cancelled => "cancelled",
        Failure::Evicted => "pushed out of the outbox",
        Failure::Expired => "expired",
        Failure::RetriesExhausted => "never answered",
        Failure::TooLarge => "too large for them",
        Failure::HashMismatch | Failure::FileUnreadable | Failure::Corrupt => "damaged",
    };
    Some(format!("{reason}{}", if may_have_arrived { ", but it may have arrived" } else { "" }))
}

pub fn carrying(what: Carrying) -> &'static str {
    match what {
        Carrying::Took => "took something to carry",
        Carrying::Refused => "had no room to carry more",
        Carrying::PassedOn => "passed something on to another carrier",
        Carrying::HandedOver => "handed over what you carried",
        Carrying::Dropped => "dropped something that you carried",
    }
}
