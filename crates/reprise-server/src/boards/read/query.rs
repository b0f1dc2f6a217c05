//! What a request says of the board that it reads. An empty value is the same as none.

use std::convert::Infallible;

use axum::{
    extract::{FromRequestParts, Query},
    http::request::Parts,
};
use jiff::Timestamp;
use reprise_protocol::Level;
use reprise_replay::manifest::Period;
use serde::{Deserialize, de::DeserializeOwned};
use utoipa::IntoParams;

use crate::{
    boards::{StoredBoard, find},
    config::{Millis, instant},
    http::{Code, Problem},
    store::{Sql, StoreResult},
};

const DEFAULT_LIMIT: u32 = 25;
const MAX_LIMIT: u64 = 1_000;

/// Part of a query string. It fails late, so that an unknown board is a 404 whatever follows it.
pub(super) struct Asked<T>(pub Result<T, Problem>);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Asked<T> {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        let query = Query::try_from_uri(&parts.uri).map(|Query(query)| query);
        Ok(Self(query.map_err(|error| Code::InvalidInput.because(error.body_text()))))
    }
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
pub(super) struct LimitQuery {
    /// How many to give: 25 unless given, and never more than 1,000.
    #[param(value_type = Option<u32>, minimum = 1)]
    limit: String,
}

impl Asked<LimitQuery> {
    pub fn get(self) -> Result<u32, Problem> {
        let LimitQuery { limit } = self.0?;
        match limit.parse::<u64>() {
            _ if limit.is_empty() => Ok(DEFAULT_LIMIT),
            Ok(limit @ 1..) => Ok(limit.min(MAX_LIMIT) as u32),
            _ => Err(Code::InvalidInput.because("limit must be a positive whole number")),
        }
    }
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
pub(super) struct CursorQuery {
    /// A cursor that another page gave.
    #[param(value_type = Option<String>)]
    cursor: String,
}

impl Asked<CursorQuery> {
    pub fn get<T>(self, parse: impl FnOnce(&str) -> Option<T>) -> Result<Option<T>, Problem> {
        let CursorQuery { cursor } = self.0?;
        let unknown = || Code::InvalidInput.because("cursor is not one that a page gave");
        (!cursor.is_empty()).then(|| parse(&cursor).ok_or_else(unknown)).transpose()
    }
}

#[derive(Clone, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
pub(super) struct LadderQuery {
    /// Reads as if only runs of at least this level had been played.
    #[param(value_type = Option<Level>)]
    level: String,
    /// A period's start, or any other instant in it. Unless given, it is the current one.
    #[param(value_type = Option<String>, format = DateTime)]
    period: String,
}

impl LadderQuery {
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
pub(super) struct Named {
    pub game: String,
    pub board: String,
    pub ladder: Result<LadderQuery, Problem>,
    pub now: Millis,
}

/// The ladder that a request means.
pub(super) struct Chosen {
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
