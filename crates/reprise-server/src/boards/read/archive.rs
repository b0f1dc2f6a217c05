use axum::Json;
use reprise_replay::manifest::Period;
use serde::Serialize;
use utoipa::ToSchema;

use super::query::{Chosen, LadderQuery, Named};
use crate::{
    app::AppState,
    boards::ladder::LadderKey,
    config::{Millis, instant},
    http::{Asked, CursorQuery, LimitQuery, Names, Problem},
    store::{Sql, StoreResult},
};

#[derive(Serialize, ToSchema)]
pub(super) struct Archive {
    periods: Vec<ArchivedPeriod>,
    /// The cursor of the next page; null on the last.
    #[schema(required)]
    next: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct ArchivedPeriod {
    #[serde(flatten)]
    period: Period,
    /// Whether it takes no more runs.
    #[serde(rename = "final")]
    is_final: bool,
    /// How many entries it has.
    total: u64,
}

/// Lists a board's periods that have entries, from `period` backwards.
#[utoipa::path(
    get, path = "/v1/games/{game}/boards/{board}/periods",
    params(("game" = String, Path), ("board" = String, Path), LimitQuery, CursorQuery, LadderQuery),
    responses((status = 200, body = Archive), Problem),
)]
pub(super) async fn list_periods(
    app: AppState,
    Names((game, board)): Names<(String, String)>,
    Asked(ladder): Asked<LadderQuery>,
    limit: Asked<LimitQuery>,
    cursor: Asked<CursorQuery>,
) -> Result<Json<Archive>, Problem> {
    let named = Named { game, board, ladder, now: app.config.clock.now() };
    let scan = app.store.scan(move |sql| {
        named.read(sql, |chosen| {
            let from = cursor.get(|text| text.strip_prefix("1.")?.parse().ok())?;
            Ok(Json(archive(sql, &chosen, from, limit.get()?)?))
        })
    });
    scan.await?
}

fn archive(sql: &Sql, chosen: &Chosen, from: Option<Millis>, limit: u32) -> StoreResult<Archive> {
    let key = LadderKey::new(&chosen.board, &chosen.period, chosen.level);
    let mut ladders: Vec<(Millis, i64)> = sql.all(
        "SELECT period, total FROM ladders
         WHERE board_id = $1 AND min_level = $2 AND period <= $3 AND total > 0
         ORDER BY period DESC LIMIT $4",
        &[&key.board, &key.min_level, &from.unwrap_or(key.period), &(limit + 1)],
        |row| Ok((row.take()?, row.take()?)),
    )?;
    let next = ladders.get(limit as usize).map(|(start, _)| format!("1.{start}"));
    ladders.truncate(limit as usize);
    let describe = |(start, total): (Millis, i64)| {
        let period = chosen.board.definition.period_at(instant(start))?;
        let (is_final, total) = (period.is_final(chosen.now), total.unsigned_abs());
        Some(ArchivedPeriod { period, is_final, total })
    };
    Ok(Archive { periods: ladders.into_iter().filter_map(describe).collect(), next })
}
