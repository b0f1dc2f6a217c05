//! The `witnessed` level: stamps that say when the server saw each part of a tape, and the pace that
//! they must keep.

mod pace;
mod stamp;

use serde::{Deserialize, Serialize};

pub(crate) use pace::{check_pace, millis_of};
pub(crate) use stamp::read_chain;

use crate::Millis;

/// The first `frames` of the tape existed at `at`, by the server's clock.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Seen {
    pub frames: u32,
    pub at: Millis,
}

/// Why a run is not `witnessed`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NotWitnessed {
    /// The game has no pace to keep.
    TurnBased,
    /// The ticket was stocked, or a challenge's.
    SeedKnown,
    /// The run came with none.
    NoStamps,
    /// The timeline is not well formed, or is past its limits.
    BadTimeline,
    /// A stamp is forged, out of order, or of another ticket or tape.
    BadStamp,
    /// Too long a stretch has no stamp.
    Gap,
    /// The run was ahead of the clock.
    TooFast,
    /// The run fell behind the clock.
    TooSlow,
    /// Its pauses are past a board's budget.
    PausedTooLong,
    /// It came too late to be `online`.
    Late,
}

impl NotWitnessed {
    /// Its stable name.
    pub fn code(self) -> &'static str {
        match self {
            Self::TurnBased => "turn_based",
            Self::SeedKnown => "seed_known",
            Self::NoStamps => "no_stamps",
            Self::BadTimeline => "bad_timeline",
            Self::BadStamp => "bad_stamp",
            Self::Gap => "gap",
            Self::TooFast => "too_fast",
            Self::TooSlow => "too_slow",
            Self::PausedTooLong => "paused_too_long",
            Self::Late => "late",
        }
    }
}
