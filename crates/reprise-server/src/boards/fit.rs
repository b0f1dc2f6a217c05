//! Whether a board takes a run. It depends on what is stored of the run, and never on the time.

use reprise_protocol::Level;
use reprise_replay::manifest::{Board, Exclusion, Period};

use super::StoredBoard;
use crate::{
    config::instant,
    runs::{AcceptedRun, RunStatus},
};

/// A run of the kind that a board ranks.
pub(super) struct Fit {
    pub period: Period,
    pub level: Level,
    pub values: Vec<i64>,
}

impl Fit {
    pub fn of(stored: &StoredBoard, run: &AcceptedRun) -> Result<Self, Exclusion> {
        let board = &stored.definition;
        check_round(board, run)?;
        if !stored.season.takes(run.season) {
            return Err(Exclusion::OtherSeason);
        }
        let level = run.level_on(board);
        let values = board.values_of(run.finished, &run.stats, level)?;
        let period = board.period_at(instant(run.issued_at)).ok_or(Exclusion::NoPeriod)?;
        Ok(Self { period, level, values })
    }

    /// The fit of a run that counts on the board, unless it was wiped.
    pub fn counting(board: &StoredBoard, run: &AcceptedRun) -> Result<Self, Exclusion> {
        let fit = Self::of(board, run)?;
        fit.bar(run).map_or(Ok(fit), Err)
    }

    /// What keeps the run off the board all the same.
    pub fn bar(&self, run: &AcceptedRun) -> Option<Exclusion> {
        match run.status {
            // By the last byte, or a request held open could wait to see the final standings.
            _ if self.period.is_final(instant(run.received_at)) => Some(Exclusion::PeriodFinal),
            _ if run.banned => Some(Exclusion::PlayerBanned),
            RunStatus::Held => Some(Exclusion::RunHeld),
            RunStatus::Hidden => Some(Exclusion::RunHidden),
            RunStatus::Ranked => None,
        }
    }
}

/// A board whose periods were changed may have the ticket's time in another period than its seed's.
fn check_round(board: &Board, run: &AcceptedRun) -> Result<(), Exclusion> {
    let start = || board.period_at(instant(run.issued_at)).map(|period| period.start);
    match (&run.round, board.challenge) {
        (None, None) => Ok(()),
        (Some(_), None) => Err(Exclusion::ChallengeRun),
        (Some(round), _) if round.board == board.name && start() == Some(instant(round.period)) => {
            Ok(())
        }
        _ => Err(Exclusion::NotThisChallenge),
    }
}
