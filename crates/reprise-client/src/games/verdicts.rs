//! How runs end. A verdict is its message's terminal event, so there is exactly one.

use std::time::Duration;

use reprise_protocol::Verdict as Answer;

use super::{Accepted, Games, Replay, Result, runs::run_in, sorting::VERDICTS};
use crate::{Failure, MessageId, Outcome, Settled, Status, host::Wanted};

/// The end of a run. It waits on disk, with its tape, until the app confirms it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// What the submit returned, and what to confirm it by.
    pub id: MessageId,
    /// Its ticket's id. It is empty, as the replay is, if the run was damaged on disk.
    pub ticket: String,
    /// What came of it.
    pub ending: Ending,
    /// What was played and claimed.
    pub replay: Replay,
}

/// What came of a run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ending {
    /// The server verified and stored it.
    Accepted(Accepted),
    /// The server never will.
    Refused {
        /// As in the HTTP API, such as `result_mismatch` or `ticket_expired`.
        code: String,
        /// The cause, in words.
        detail: String,
    },
    /// This device gave it up: it was cancelled, or was damaged on disk.
    Failed {
        /// Why.
        reason: Failure,
        /// False only if it never left this device, and so cannot have been ranked.
        may_have_arrived: bool,
    },
}

impl Games {
    /// The oldest verdict that is not [confirmed](Self::confirm_verdict), waiting up to `timeout`
    /// for one. Until then it is returned again, also after a restart.
    pub fn verdict(&self, timeout: Duration) -> Result<Option<Verdict>> {
        Ok(self.verdicts(1, timeout)?.pop())
    }

    /// The oldest `most`, or as many as there are once there is one.
    pub fn verdicts(&self, most: usize, timeout: Duration) -> Result<Vec<Verdict>> {
        let wanted = Wanted { tray: VERDICTS, received: 0, settled: most };
        Ok(self.0.core.host.read(wanted, timeout)?.settled.into_iter().map(Verdict::of).collect())
    }

    /// Deletes a verdict, and its tape. Doing it twice is harmless.
    pub fn confirm_verdict(&self, id: MessageId) -> Result<()> {
        let confirmed = self.0.core.host.transact(move |host| {
            Ok(host.node.status(id).filter(|_| host.node.confirm_settled(id)))
        })?;
        if let Some(Status::Settled(outcome)) = confirmed {
            Ending::of(outcome).code().into_iter().for_each(|code| self.0.core.count(code));
        }
        Ok(())
    }
}

impl Verdict {
    fn of(Settled { id, outcome, payload, .. }: Settled) -> Self {
        let run = run_in(&payload).map(|run| (run.ticket.id.clone(), Replay::of_run(run)));
        let (ticket, replay) = run.unwrap_or_default();
        Self { id, ticket, ending: Ending::of(outcome), replay }
    }
}

impl Ending {
    pub(super) fn of(outcome: Outcome) -> Self {
        let answer = match outcome {
            Outcome::Delivered { answer } | Outcome::Rejected { answer } => answer,
            Outcome::Sent => Vec::new(),
            Outcome::Failed { reason, may_have_arrived } => {
                return Self::Failed { reason, may_have_arrived };
            }
        };
        match Answer::decode(&answer) {
            Ok(Answer::Accepted(run)) => Self::Accepted(run),
            Ok(Answer::Refused { code, detail }) => Self::Refused { code, detail },
            Err(why) => Self::Refused {
                code: "unreadable_verdict".into(),
                detail: format!("the server's answer cannot be read: {why}"),
            },
        }
    }

    /// What the server said, if it said anything.
    pub(super) fn code(&self) -> Option<&str> {
        match self {
            Self::Accepted(_) => Some("accepted"),
            Self::Refused { code, .. } => Some(code),
            Self::Failed { .. } => None,
        }
    }
}
