//! Runs: the way from a submission to a stored verdict, and back out as a replay file.

mod admission;
mod compression;
mod judge;
mod queries;
mod replay_route;
mod slots;
mod submit_route;
mod turns;

use reprise_replay::Stats;
use serde::{Deserialize, Serialize};
use utoipa_axum::routes;

pub(crate) use queries::accepted_after;
pub(crate) use slots::Slots;
pub(crate) use turns::Turns;

use crate::{
    app::Routes,
    config::Millis,
    http::Code,
    players::PlayerId,
    store::{StoreError, StoreResult},
};

pub(crate) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(submit_route::submit_run))
        .routes(routes!(replay_route::get_replay))
}

/// Grows in the order in which runs were stored.
#[derive(Debug, Clone, Copy)]
pub(crate) struct RunId(pub i64);

/// What a board needs to know of a run.
pub(crate) struct AcceptedRun {
    pub id: RunId,
    pub player: PlayerId,
    pub arrived_at: Millis,
    pub finished: bool,
    pub stats: Stats,
}

/// What makes two submissions the same run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Fingerprint {
    frames: u32,
    sha256: [u8; 32],
}

/// What a replay proved. It spends the ticket, and is stored as this JSON.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Accepted { finished: bool, stats: Stats },
    Rejected { code: Code, detail: String },
}

/// The run that a spent ticket holds.
#[derive(Debug)]
struct HeldRun {
    fingerprint: Fingerprint,
    verdict: Verdict,
}

impl Verdict {
    /// For a stored run that has a tape: whether it finished, and its stats.
    fn expect_accepted(self) -> StoreResult<(bool, Stats)> {
        match self {
            Self::Accepted { finished, stats } => Ok((finished, stats)),
            Self::Rejected { .. } => Err(StoreError::new("a rejected run has a tape")),
        }
    }
}
