//! What query strings share. An empty value is the same as none.

use std::convert::Infallible;

use axum::{
    extract::{FromRequestParts, Query},
    http::request::Parts,
};
use serde::{Deserialize, de::DeserializeOwned};
use utoipa::IntoParams;

use super::{Code, Problem};

const DEFAULT_LIMIT: u32 = 25;
const MAX_LIMIT: i64 = 1_000;

/// Part of a query string. It fails late, so that an unknown board is a 404 whatever follows it.
pub(crate) struct Asked<T>(pub Result<T, Problem>);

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
pub(crate) struct LimitQuery {
    /// How many to give: 25 unless given, and never more than 1,000.
    #[param(value_type = Option<i64>, minimum = 1)]
    limit: String,
}

impl Asked<LimitQuery> {
    pub fn get(self) -> Result<u32, Problem> {
        let LimitQuery { limit } = self.0?;
        match limit.parse::<i64>() {
            _ if limit.is_empty() => Ok(DEFAULT_LIMIT),
            Ok(limit @ 1..) => Ok(limit.min(MAX_LIMIT) as u32),
            _ => Err(Code::InvalidInput.because("limit must be a positive whole number")),
        }
    }
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
pub(crate) struct CursorQuery {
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
