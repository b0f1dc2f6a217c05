//! Finding players, reading their runs, and banning or renaming them.

mod sanctions;
mod search;

use axum::Json;
use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{paging::Paging, runs::RunReport};
use crate::{
    app::{App, AppState, Routes},
    config::instant,
    http::{Asked, Code, CursorQuery, LimitQuery, Names, Problem},
    operator::Operator,
    players::{Player, PlayerId},
    runs::RunId,
    store::{Sql, StoreError, StoreResult},
};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(search::find_players))
        .routes(routes!(get_player))
        .routes(routes!(list_runs))
        .merge(sanctions::routes())
}

#[derive(Serialize, ToSchema)]
struct PlayerReport {
    #[serde(flatten)]
    player: Player,
    #[schema(value_type = String, format = DateTime)]
    created_at: Timestamp,
    #[schema(required, value_type = Option<String>, format = DateTime)]
    banned_at: Option<Timestamp>,
    /// How many are stored, rejected ones included.
    runs: u32,
    /// How many of those have a flag, reviewed or not.
    flagged_runs: u32,
}

#[derive(Serialize, ToSchema)]
struct RunReports {
    runs: Vec<RunReport>,
    /// The cursor of the next page; null on the last.
    #[schema(required)]
    next: Option<String>,
}

/// Describes a player.
#[utoipa::path(
    get, path = "/v1/admin/players/{id}", security(("operator" = [])),
    params(("id" = String, Path)), responses((status = 200, body = PlayerReport), Problem),
)]
async fn get_player(
    app: AppState,
    _: Operator,
    Names(id): Names<String>,
) -> Result<Json<PlayerReport>, Problem> {
    let scan = app.store.scan(move |sql| {
        with_id(sql, &id)?.map(|player| PlayerReport::of(sql, player)).transpose()
    });
    scan.await?.map(Json).ok_or_else(not_found)
}

/// Lists a player's runs in every game, with their flags, newest first.
#[utoipa::path(
    get, path = "/v1/admin/players/{id}/runs", security(("operator" = [])),
    params(("id" = String, Path), LimitQuery, CursorQuery),
    responses((status = 200, body = RunReports), Problem),
)]
async fn list_runs(
    app: AppState,
    _: Operator,
    Names(id): Names<String>,
    limit: Asked<LimitQuery>,
    cursor: Asked<CursorQuery>,
) -> Result<Json<RunReports>, Problem> {
    let (player, paging) = (find(&app, &id).await?, Paging::new(limit, cursor)?);
    let scan = app.store.scan(move |sql| {
        let ids = sql.all(
            "SELECT id FROM runs WHERE player_id = $1 AND id < $2 ORDER BY id DESC LIMIT $3",
            &[&player.0, &paging.before, &paging.ids_wanted()],
            |row| row.take(),
        )?;
        paging.read(&ids, |id| RunReport::of(sql, RunId(id)))
    });
    let (runs, next) = scan.await?;
    Ok(Json(RunReports { runs, next }))
}

impl PlayerReport {
    fn of(sql: &Sql, player: PlayerId) -> StoreResult<Self> {
        let report = sql.optional(
            "SELECT public_id, name, created_at, banned_at,
                    (SELECT count(*) FROM runs WHERE player_id = $1),
                    (SELECT count(*) FROM runs r
                     WHERE player_id = $1 AND EXISTS (SELECT 1 FROM flags WHERE run_id = r.id))
             FROM players WHERE id = $1",
            &[&player.0],
            |row| {
                Ok(Self {
                    player: Player::take(row)?,
                    created_at: instant(row.take()?),
                    banned_at: row.take::<Option<_>>()?.map(instant),
                    runs: row.take()?,
                    flagged_runs: row.take()?,
                })
            },
        );
        report?.ok_or_else(|| StoreError::new("a player is gone"))
    }
}

pub(super) async fn find(app: &App, public_id: &str) -> Result<PlayerId, Problem> {
    let public_id = public_id.to_owned();
    app.store.lookup(move |sql| with_id(sql, &public_id)).await?.ok_or_else(not_found)
}

fn with_id(sql: &Sql, public_id: &str) -> StoreResult<Option<PlayerId>> {
    let query = "SELECT id FROM players WHERE public_id = $1";
    sql.optional(query, &[&public_id], |row| row.take().map(PlayerId))
}

fn not_found() -> Problem {
    Code::PlayerNotFound.because("there is no player with this id")
}
