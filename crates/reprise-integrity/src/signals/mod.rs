//! Signs of cheating that are no proof. Each gives a [`Flag`] with its evidence, for a person to
//! judge.

mod copies;
mod counts;
mod drift;
mod hands;
mod thresholds;

use serde::Serialize;

pub use copies::{Sketch, copied_tape, likeliest};
pub use counts::{AddressUse, TicketUse, abandoned_tickets, shared_address};
pub(crate) use drift::timing_drift;
pub(crate) use hands::inhuman_input;
pub use thresholds::Thresholds;

/// What a signal noticed. Its JSON is the evidence alone.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text covers its fields")]
pub enum Flag {
    /// In one day, tickets went to so many players at one of this player's addresses.
    SharedAddress { players: u32, tickets: u32 },
    /// The device's clock and the server's, over the same frames.
    ClocksDiffer { device_millis: i64, server_millis: i64 },
    /// By the device's own clock, the frames took longer than they last.
    PlayedSlowly { device_millis: i64, game_millis: i64 },
    /// Of one button's presses in the half minute from a frame, so many were too quick.
    QuickPresses { bit: u32, from_frame: u32, presses: u32, quick_presses: u32 },
    /// Up to a frame, so many of one button's presses in a row were the same to the frame.
    EvenPresses { bit: u32, until_frame: u32, even_presses: u32, period_frames: u32 },
    /// A turn-based run came so soon after its ticket.
    QuickMoves { moves: u32, millis: i64 },
    /// So much of the shorter tape is in the other too.
    CopiedTape { earlier_run: String, same_player: bool, shared_percent: u32 },
    /// The player's fresh tickets for this game on that day.
    AbandonedTickets { drawn: u32, abandoned: u32 },
}

impl Flag {
    /// Every name that [`Self::signal`] gives.
    pub const SIGNALS: [&str; 5] =
        ["shared_address", "timing_drift", "inhuman_input", "copied_tape", "abandoned_tickets"];

    /// The signal's stable name. A run has at most one flag of each.
    pub fn signal(&self) -> &'static str {
        match self {
            Self::SharedAddress { .. } => "shared_address",
            Self::ClocksDiffer { .. } | Self::PlayedSlowly { .. } => "timing_drift",
            Self::QuickPresses { .. } | Self::EvenPresses { .. } | Self::QuickMoves { .. } => {
                "inhuman_input"
            }
            Self::CopiedTape { .. } => "copied_tape",
            Self::AbandonedTickets { .. } => "abandoned_tickets",
        }
    }
}
