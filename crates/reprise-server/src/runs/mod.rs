//! Runs: the way from a submission to a stored verdict, and back out as a replay file.

mod accepted;
mod admission;
mod compression;
mod counts;
mod inspection;
mod judge;
mod lateness;
mod queries;
mod record;
mod replay_route;
mod settling;
mod signing;
mod slots;
mod source;
mod submit;
mod submit_route;
mod turns;

use reprise_protocol::Accepted;
use utoipa_axum::routes;

pub(crate) use accepted::{
    AcceptedRun, RunStatus, accepted, accepted_of_player, accepted_within, held_within, next_id,
    set_status,
};
pub(crate) use compression::decompress;
pub(crate) use counts::{VerdictCounts, verdict_counts};
pub(crate) use lateness::{Allowance, Lateness};
pub(crate) use record::{Finding, Proved};
pub(crate) use replay_route::{Replay, replay_file};
pub(crate) use slots::Slots;
pub(crate) use source::{CarriedRun, Room, Source};
pub(crate) use submit::submit;
pub(crate) use submit_route::parse_digest;
pub(crate) use turns::Turns;

use crate::{app::Routes, http::Code};

pub(crate) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(submit_route::submit_run))
        .routes(routes!(replay_route::get_replay))
}

/// Grows in the order in which runs were stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RunId(pub i64);

/// What makes two submissions the same run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Fingerprint {
    frames: u32,
    sha256: [u8; 32],
}

/// The answer that spends a ticket, and is given again to the same run.
#[derive(Debug)]
enum Verdict {
    Accepted(Accepted),
    Rejected { code: Code, detail: String },
}

/// The run that a spent ticket holds.
#[derive(Debug)]
struct HeldRun {
    fingerprint: Fingerprint,
    verdict: Verdict,
}
