//! What a request says of the board that it reads. An empty value is the same as none.

use jiff::Timestamp;
use reprise_protocol::Level;
use reprise_replay::manifest::Period;
use serde::Deserialize;
use utoipa::IntoParams;

use crate::{
    boards::{StoredBoard, find},
    config::{Millis, instant},
    http::{Code, Problem},
    store::{Sql, StoreResult},
};

#[derive(Clone, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
pub(crate) struct LadderQuery {
    /// Reads as if only runs of at least this level had been played.
    #[param(value_type = Option<Level>)]
    level: String,
    /// A period's start, or any instant in it, in RFC 3339. If absent or empty, it is the current one.
    #[param(value_type = Option<String>)]
    period: String,
}

impl LadderQuery {
    pub fn at(instant: Timestamp) -> Self {
        Self { period: instant.to_string(), ..Self::default() }
    }

    fn level(&self) -> Result<Level, Problem> {
        let named = Level::ALL.into_iter().find(|level| level.name() == self.level);
        named.or(self.level.is_empty().then_some(Level::Offline)).ok_or_else(|| {
            let levels = Level::ALL.map(Level::name).join(", ");
            Code::InvalidInput.because(format!("level must be one of {levels}"))
        })
    }

    fn instant(&self) -> Result<Option<Timestamp>, Problem> {
        let instant = (!self.period.is_empty()).then(|| self.period.parse()).transpose();
        instant.map_err(|_| {
            Code::InvalidInput.because("period must be an instant, like 2030-01-31T09:00:00Z")
        })
    }
}

/// The ladder that a request names.
#[derive(Clone)]
pub(crate) struct Named {
    pub game: String,
    pub board: String,
    pub ladder: Result<LadderQuery, Problem>,
    pub now: Millis,
}

/// The ladder that a request means.
pub(crate) struct Chosen {
    pub board: StoredBoard,
    pub level: Level,
    pub period: Period,
    /// False if the period is the current one for want of a choice.
    pub is_period_given: bool,
    pub now: Timestamp,
}

impl Named {
    /// Finds the ladder and reads it. A problem is an answer, and no failure of the store.
    pub fn read<T>(
        self,
        sql: &Sql,
        read: impl FnOnce(Chosen) -> Result<T, Problem>,
    ) -> StoreResult<Result<T, Problem>> {
        Ok(match find(sql, &self.game, &self.board)? {
            Some(board) => self.choose(board).and_then(read),
            None => Err(not_found(sql, &self.game)?),
        })
    }

    fn choose(self, board: StoredBoard) -> Result<Chosen, Problem> {
        let (ladder, now) = (self.ladder?, instant(self.now));
        let (level, given) = (ladder.level()?, ladder.instant()?);
        let period = match given {
            Some(instant) => board.definition.period_at(instant),
            None => board.definition.period_nearest(now),
        };
        let period = period
            .ok_or_else(|| Code::PeriodNotFound.because("the board has no period at that time"))?;
        Ok(Chosen { board, level, period, is_period_given: given.is_some(), now })
    }
}

/// The answer for a board that is not there, which may be for want of its game.
pub(crate) fn not_found(sql: &Sql, game: &str) -> StoreResult<Problem> {
    Ok(if sql.value("SELECT count(*) > 0 FROM games WHERE name = $1", &[&game])? {
        Code::BoardNotFound.because("the game has no board of that name")
    } else {
        Code::GameNotFound.because("there is no game of that name")
    })
}
