//! Challenges: boards on which everyone plays the same game, a limited number of times.
//!
//! One period of a challenge is a *round*. Its first draw fixes its seed and its version, so until
//! it has started there is no seed to learn.

mod rounds;
mod secrecy;
mod status_route;

use jiff::Timestamp;
use reprise_replay::manifest::Period;
use utoipa_axum::routes;

pub(crate) use rounds::{Round, RoundId, RoundName};
pub(crate) use secrecy::check_viewer;

use crate::{
    app::Routes,
    boards,
    http::{Code, Problem},
    store::{Sql, StoreResult},
};

pub(crate) fn routes() -> Routes {
    Routes::new().routes(routes!(status_route::get_challenge))
}

/// One period of a board that is a challenge.
pub(crate) struct Terms {
    pub game: String,
    pub board: String,
    pub attempts: u32,
    pub period: Period,
}

impl Terms {
    /// Those of the period that holds `instant`, or else of the nearest.
    pub fn near(
        sql: &Sql,
        game: &str,
        board: &str,
        instant: Timestamp,
    ) -> StoreResult<Result<Self, Problem>> {
        let Some(stored) = boards::find(sql, game, board)? else {
            return boards::not_found(sql, game).map(Err);
        };
        let board = stored.definition;
        let terms = board.challenge.zip(board.period_nearest(instant));
        let terms = terms.map(|(challenge, period)| Self {
            game: stored.game,
            board: board.name,
            attempts: challenge.attempts,
            period,
        });
        Ok(terms.ok_or_else(|| Code::ChallengeNotFound.because("the board is not a challenge")))
    }

    /// Whether tickets are given at `now`.
    pub fn check_open(&self, now: Timestamp) -> Result<(), Problem> {
        let Period { start, end, .. } = self.period;
        if now < start {
            let detail = format!("the challenge starts at {start}");
            return Err(Code::ChallengeNotStarted.because(detail));
        }
        match end.filter(|&end| end <= now) {
            Some(end) => {
                Err(Code::ChallengeClosed.because(format!("the challenge ended at {end}")))
            }
            None => Ok(()),
        }
    }

    pub fn final_at(&self) -> Timestamp {
        self.period.final_at.unwrap_or(Timestamp::MAX)
    }
}
