//! What happened in some runs.

use std::{collections::BTreeMap, fmt};

use reprise_courier::{Failure, Outcome};
use strum::{EnumCount, EnumIter, IntoEnumIterator, IntoStaticStr};

use crate::fault::Fault;

/// One bug tends to fail many seeds, and a few of them are enough to find it.
const VIOLATIONS_SHOWN: usize = 10;

/// What happened in some runs. Its last line of text is JSON.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// How many were run.
    pub seeds: u64,
    /// How many times a node was given something to do, and then checked.
    pub steps: u64,
    /// The first broken promise of each seed that had one.
    pub violations: BTreeMap<u64, String>,
    /// The faults and outcomes.
    pub tally: Tally,
}

impl Report {
    /// Adds what happened in other runs.
    pub fn add(&mut self, more: Self) {
        self.seeds += more.seeds;
        self.steps += more.steps;
        self.violations.extend(more.violations);
        self.tally.0.iter_mut().zip(more.tally.0).for_each(|(count, more)| *count += more);
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, count) in self.tally.counts() {
            writeln!(f, "{count:>12}  {name}")?;
        }
        for (seed, violation) in self.violations.iter().take(VIOLATIONS_SHOWN) {
            writeln!(f, "cargo xtask sim --seed {seed}: {violation}")?;
        }
        let (seeds, steps, violations) = (self.seeds, self.steps, self.violations.len());
        write!(f, r#"{{"seeds": {seeds}, "steps": {steps}, "violations": {violations}}}"#)
    }
}

/// How often each fault and each outcome occurred.
#[derive(Debug, PartialEq, Eq)]
pub struct Tally([u64; Fault::COUNT + Seen::COUNT]);

impl Default for Tally {
    fn default() -> Self {
        Self([0; _])
    }
}

impl Tally {
    /// Every kind by name, also those that never occurred.
    pub fn counts(&self) -> impl Iterator<Item = (&'static str, u64)> {
        Fault::iter().map(Into::into).chain(Seen::iter().map(Into::into)).zip(self.0)
    }

    pub(crate) fn fault(&mut self, fault: Fault) {
        self.0[fault as usize] += 1;
    }

    pub(crate) fn saw(&mut self, seen: Seen) {
        self.0[Fault::COUNT + seen as usize] += 1;
    }
}

/// Something that an engine did.
#[derive(Debug, Clone, Copy, EnumCount, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case", prefix = "outcome: ")]
pub(crate) enum Seen {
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
