//! Whole names and ids are found by index, and come first. Parts of names have no index, so each
//! page reads a bounded stretch of players.

use std::fmt;

use axum::Json;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use utoipa::{IntoParams, ToSchema};

use super::PlayerReport;
use crate::{
    app::AppState,
    http::{Asked, CursorQuery, LimitQuery, Problem},
    operator::Operator,
    players::{PlayerId, skeleton},
    store::{Sql, StoreResult},
};

const STEP_PLAYERS: u32 = 1_000;
/// A fraction of a second of one of the few threads that boards are read on.
const MAX_STEPS: usize = 100;

#[derive(Serialize, ToSchema)]
pub(super) struct PlayerReports {
    players: Vec<PlayerReport>,
    /// The cursor of the next page, which may be empty; null when there is no more to look at.
    #[schema(required)]
    next: Option<String>,
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
pub(super) struct SearchQuery {
    /// An id, a name or a look-alike of it, or part of a name in any case. Without it, all match.
    #[param(value_type = Option<String>)]
    search: String,
}

/// Finds players: those whose id or whole name matches and then the others, each newest first.
#[utoipa::path(
    get, path = "/v1/admin/players", security(("operator" = [])),
    params(SearchQuery, LimitQuery, CursorQuery),
    responses((status = 200, body = PlayerReports), Problem),
)]
pub(super) async fn find_players(
    app: AppState,
    _: Operator,
    Asked(query): Asked<SearchQuery>,
    limit: Asked<LimitQuery>,
    cursor: Asked<CursorQuery>,
) -> Result<Json<PlayerReports>, Problem> {
    let search = Search::new(query?.search.trim(), limit.get()?);
    let from = cursor.get(Place::parse)?.unwrap_or(Place::Whole(i64::MAX));
    let scan = app.store.scan(move |sql| {
        let (found, next) = search.page(sql, from)?;
        let players = found.into_iter().map(|id| PlayerReport::of(sql, PlayerId(id)));
        let next = next.map(|place| place.to_string());
        Ok(PlayerReports { players: players.collect::<StoreResult<_>>()?, next })
    });
    Ok(Json(scan.await?))
}

/// Which kind of match a search has come to, and the id below which it goes on.
#[derive(Clone, Copy)]
enum Place {
    Whole(i64),
    Part(i64),
}

impl Place {
    fn parse(text: &str) -> Option<Self> {
        match text.strip_prefix("1.")?.split_once('.')? {
            ("w", id) => id.parse().ok().map(Self::Whole),
            ("p", id) => id.parse().ok().map(Self::Part),
            _ => None,
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Whole(id) => write!(f, "1.w.{id}"),
            Self::Part(id) => write!(f, "1.p.{id}"),
        }
    }
}

type Found = (Vec<i64>, Option<Place>);

struct Search {
    text: String,
    skeleton: String,
    folded: String,
    limit: u32,
}

impl Search {
    fn new(text: &str, limit: u32) -> Self {
        Self { text: text.into(), skeleton: skeleton(text), folded: fold(text), limit }
    }

    fn page(&self, sql: &Sql, from: Place) -> StoreResult<Found> {
        let whole: Vec<i64> = match from {
            Place::Part(before) => return self.add_parts(sql, Vec::new(), before),
            Place::Whole(before) => sql.all(
                "SELECT id FROM players WHERE skeleton = $1 AND id < $3
                 UNION SELECT id FROM players WHERE public_id = $2 AND id < $3
                 ORDER BY id DESC LIMIT $4",
                &[&self.skeleton, &self.text, &before, &self.limit],
                |row| row.take(),
            )?,
        };
        match whole.get(self.limit as usize - 1) {
            Some(&last) => Ok((whole, Some(Place::Whole(last)))),
            None => self.add_parts(sql, whole, i64::MAX),
        }
    }

    fn add_parts(&self, sql: &Sql, mut found: Vec<i64>, mut before: i64) -> StoreResult<Found> {
        for _ in 0..MAX_STEPS {
            let others: Vec<(i64, String)> = sql.all(
                "SELECT id, name FROM players
                 WHERE id < $3 AND skeleton IS DISTINCT FROM $1 AND public_id <> $2
                 ORDER BY id DESC LIMIT $4",
                &[&self.skeleton, &self.text, &before, &STEP_PLAYERS],
                |row| Ok((row.take()?, row.take()?)),
            )?;
            if others.is_empty() {
                return Ok((found, None));
            }
            for (id, name) in others {
                let matches = fold(&name).contains(&self.folded);
                if matches && found.len() == self.limit as usize {
                    return Ok((found, Some(Place::Part(before))));
                }
                found.extend(matches.then_some(id));
                before = id;
            }
        }
        Ok((found, Some(Place::Part(before))))
    }
}

/// Done here, since SQLite knows the case of ASCII alone.
fn fold(text: &str) -> String {
    text.nfkc().flat_map(char::to_lowercase).collect()
}
