//! Runs that are waiting, and how they end.

use std::time::{Duration, SystemTime};

use reprise_client::{
    Failure, MessageId,
    games::{self, Accepted, Level, Placing, Progress, Standing},
};

use super::{Games, Stats, replay::Replay};
use crate::{error::Result, outcome::system_time};

/// A run that has no verdict yet.
#[derive(uniffi::Record)]
pub struct WaitingRun {
    /// What its verdict will have, and what the client can cancel it by.
    pub id: MessageId,
    /// Its ticket's id.
    pub ticket: String,
    /// What was played.
    pub replay: Replay,
    /// Where it is.
    pub progress: Progress,
    /// When its ticket expires. It waits for the server to say so.
    pub expires_at: SystemTime,
}

/// Where a waiting run is.
#[uniffi::remote(Enum)]
enum Progress {
    Waiting,
    Sending,
    /// A carrier or a relay has a copy too.
    Carried,
}

/// The end of a run. It waits on disk, with its tape, until it is confirmed.
#[derive(uniffi::Record)]
pub struct Verdict {
    /// What the submit returned, and what to confirm it by.
    pub id: MessageId,
    /// Its ticket's id, which is also the run's.
    pub ticket: String,
    /// What came of it.
    pub ending: Ending,
    /// What was played and claimed.
    pub replay: Replay,
}

/// What came of a run.
#[derive(uniffi::Enum)]
pub enum Ending {
    /// The server verified and stored it.
    Accepted {
        finished: bool,
        stats: Stats,
        level: Level,
        not_witnessed: Option<String>,
        boards: Vec<Placing>,
        receipt: String,
    },
    /// The server never will. The code is as in the HTTP API.
    Refused { code: String, detail: String },
    /// This device gave it up.
    Failed { reason: Failure, may_have_arrived: bool },
}

/// What one board made of a run: a standing, or the reason that it has none.
#[uniffi::remote(Record)]
struct Placing {
    board: String,
    standing: Option<Standing>,
    reason: Option<String>,
}

/// A player's place on a board, and whether this run changed their entry.
#[uniffi::remote(Record)]
struct Standing {
    rank: u64,
    improved: bool,
}

#[uniffi::export]
impl Games {
    /// The runs that have no verdict yet, oldest first.
    pub fn waiting(&self) -> Result<Vec<WaitingRun>> {
        let waiting = |games::WaitingRun { id, ticket, replay, progress, expires_at, .. }| {
            let (replay, expires_at) = (replay.into(), system_time(expires_at));
            WaitingRun { id, ticket, replay, progress, expires_at }
        };
        Ok(self.inner.waiting()?.into_iter().map(waiting).collect())
    }

    /// The oldest verdict that is not confirmed, waiting up to `timeout` for one.
    pub fn verdict(&self, timeout: Duration) -> Result<Option<Verdict>> {
        Ok(self.inner.verdict(timeout)?.map(
            |games::Verdict { id, ticket, ending, replay, .. }| Verdict {
                id,
                ticket,
                ending: ending.into(),
                replay: replay.into(),
            },
        ))
    }

    /// Deletes a verdict, and its tape. Doing it twice is harmless.
    pub fn confirm_verdict(&self, id: MessageId) -> Result<()> {
        Ok(self.inner.confirm_verdict(id)?)
    }
}

impl From<games::Ending> for Ending {
    fn from(ending: games::Ending) -> Self {
        match ending {
            games::Ending::Accepted(Accepted {
                finished,
                stats,
                level,
                not_witnessed,
                boards,
                receipt,
                ..
            }) => {
                let stats = Stats::from_iter(stats);
                Self::Accepted { finished, stats, level, not_witnessed, boards, receipt }
            }
            games::Ending::Refused { code, detail } => Self::Refused { code, detail },
            games::Ending::Failed { reason, may_have_arrived } => {
                Self::Failed { reason, may_have_arrived }
            }
        }
    }
}
