use axum::Json;
use jiff::Timestamp;
use reprise_protocol::Level;
use reprise_replay::{
    Stats,
    manifest::{Exclusion, Keep},
};
use serde::Serialize;
use utoipa::ToSchema;

use super::query::{Chosen, LadderQuery, Named};
use crate::{
    app::AppState,
    boards::{fit::Fit, wipes::Wipes},
    config::instant,
    http::{Asked, Code, CursorQuery, LimitQuery, Names, Problem},
    players::PlayerId,
    runs::{self, AcceptedRun, RunId},
    store::{Sql, StoreResult},
};

/// A page ends once it has looked at this many, since most may be of other games and boards.
const MAX_RUNS_LOOKED_AT: usize = 5_000;

#[derive(Serialize, ToSchema)]
pub(super) struct History {
    runs: Vec<PastRun>,
    /// The cursor of the next page, which may be empty; null when there is no more to look at.
    #[schema(required)]
    next: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct PastRun {
    id: String,
    #[schema(value_type = String, format = DateTime)]
    arrived_at: Timestamp,
    /// The start of its period.
    #[schema(value_type = String, format = DateTime)]
    period: Timestamp,
    frames: u32,
    finished: bool,
    #[schema(value_type = std::collections::BTreeMap<String, i64>)]
    stats: Stats,
    /// The value of each of the board's sort keys.
    values: Vec<i64>,
    /// Its level on this board.
    level: Level,
    /// Why it does not count on the board, such as `period_final`; null if it does.
    #[schema(required)]
    reason: Option<&'static str>,
}

/// Lists the caller's own runs of the kind that a board ranks, newest first. Unless `period` is
/// given, they are of every period.
#[utoipa::path(
    get, path = "/v1/games/{game}/boards/{board}/history", security(("player" = [])),
    params(("game" = String, Path), ("board" = String, Path), LimitQuery, CursorQuery, LadderQuery),
    responses((status = 200, body = History), Problem),
)]
pub(super) async fn get_history(
    app: AppState,
    player: PlayerId,
    Names((game, board)): Names<(String, String)>,
    Asked(ladder): Asked<LadderQuery>,
    limit: Asked<LimitQuery>,
    cursor: Asked<CursorQuery>,
) -> Result<Json<History>, Problem> {
    let named = Named { game, board, ladder, now: app.config.clock.now() };
    let scan = app.store.scan(move |sql| {
        named.read(sql, |chosen| {
            Ok(Json(history(sql, &chosen, player, before(cursor)?, limit.get()?, |_| true)?))
        })
    });
    scan.await?
}

/// Lists the runs that a player's entry adds up, newest first. Only a board that keeps sums has them.
#[utoipa::path(
    get, path = "/v1/games/{game}/boards/{board}/players/{player}/runs",
    params(
        ("game" = String, Path), ("board" = String, Path), ("player" = String, Path),
        LimitQuery, CursorQuery, LadderQuery,
    ),
    responses((status = 200, body = History), Problem),
)]
pub(super) async fn get_summed_runs(
    app: AppState,
    Names((game, board, player)): Names<(String, String, String)>,
    Asked(ladder): Asked<LadderQuery>,
    limit: Asked<LimitQuery>,
    cursor: Asked<CursorQuery>,
) -> Result<Json<History>, Problem> {
    let named = Named { game, board, ladder, now: app.config.clock.now() };
    let scan = app.store.scan(move |sql| {
        named.read(sql, |chosen| {
            if chosen.board.definition.keep != Keep::Sum {
                return Err(Code::NotFound.because("the board does not add runs up"));
            }
            let query = "SELECT id FROM players WHERE public_id = $1";
            let player = sql.optional(query, &[&player], |row| row.take().map(PlayerId))?;
            let player =
                player.ok_or_else(|| Code::EntryNotFound.because("there is no such player"))?;
            let chosen = Chosen { is_period_given: true, ..chosen };
            let counts = |run: &PastRun| run.reason.is_none();
            Ok(Json(history(sql, &chosen, player, before(cursor)?, limit.get()?, counts)?))
        })
    });
    scan.await?
}

fn before(cursor: Asked<CursorQuery>) -> Result<RunId, Problem> {
    let id = cursor.get(|text| text.strip_prefix("1.")?.parse().ok())?;
    Ok(RunId(id.unwrap_or(i64::MAX)))
}

fn history(
    sql: &Sql,
    chosen: &Chosen,
    player: PlayerId,
    mut before: RunId,
    limit: u32,
    is_wanted: fn(&PastRun) -> bool,
) -> StoreResult<History> {
    let (wipes, mut runs, mut looked_at) = (Wipes::of(sql, &chosen.board)?, Vec::new(), 0);
    loop {
        let older = runs::accepted_of_player(sql, player, before)?;
        if older.is_empty() {
            return Ok(History { runs, next: None });
        }
        for run in older {
            let (id, past) = (run.id, describe(chosen, &wipes, run).filter(is_wanted));
            if looked_at == MAX_RUNS_LOOKED_AT || past.is_some() && runs.len() == limit as usize {
                return Ok(History { runs, next: Some(format!("1.{}", before.0)) });
            }
            runs.extend(past);
            (before, looked_at) = (id, looked_at + 1);
        }
    }
}

fn describe(chosen: &Chosen, wipes: &Wipes, run: AcceptedRun) -> Option<PastRun> {
    let fit = Fit::of(&chosen.board, &run).ok()?;
    let is_in_period = !chosen.is_period_given || fit.period == chosen.period;
    let is_wanted = run.game == chosen.board.game && is_in_period && fit.level >= chosen.level;
    let reason = fit.bar(&run).or(wipes.cover(&run).then_some(Exclusion::PeriodWiped));
    is_wanted.then(|| PastRun {
        id: run.public_id,
        arrived_at: instant(run.arrived_at),
        period: fit.period.start,
        frames: run.frames,
        finished: run.finished,
        stats: run.stats,
        values: fit.values,
        level: fit.level,
        reason: reason.map(Exclusion::code),
    })
}
