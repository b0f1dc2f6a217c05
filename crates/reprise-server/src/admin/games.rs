use axum::{Json, http::StatusCode};
use jiff::Timestamp;
use reprise_replay::{Manifest, manifest::Board};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{Occasion, log::Grounds};
use crate::{
    RetireError,
    app::{AppState, Routes},
    config::instant,
    games,
    http::{Code, Names, Problem, SmallJson},
    operator::Operator,
    runs::{VerdictCounts, verdict_counts},
    store::{Sql, StoreResult},
};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_versions)).routes(routes!(retire_version))
}

#[derive(Serialize, ToSchema)]
struct GameReports {
    games: Vec<GameReport>,
}

#[derive(Serialize, ToSchema)]
struct GameReport {
    name: String,
    title: String,
    boards: Vec<Board>,
    /// The last to be first published comes first.
    versions: Vec<VersionReport>,
}

#[derive(Serialize, ToSchema)]
struct VersionReport {
    version: String,
    /// Whether it is the one that new players get.
    newest: bool,
    #[schema(value_type = String, format = DateTime)]
    published_at: Timestamp,
    #[schema(required, value_type = Option<String>, format = DateTime)]
    retired_at: Option<Timestamp>,
    /// The version that was the newest when this one was last published.
    #[schema(required)]
    replaced: Option<String>,
    runs: VerdictCounts,
}

/// Lists the games by name, each with its boards and all its versions.
#[utoipa::path(
    get, path = "/v1/admin/games", security(("operator" = [])),
    responses((status = 200, body = GameReports), Problem),
)]
async fn list_versions(app: AppState, _: Operator) -> Result<Json<GameReports>, Problem> {
    let scan = app.store.scan(|sql| {
        let newest = games::newest_of_each(sql)?.into_iter();
        newest.map(|(hash, manifest)| report(sql, &hash, manifest)).collect()
    });
    Ok(Json(GameReports { games: scan.await? }))
}

fn report(sql: &Sql, newest: &str, manifest: Manifest) -> StoreResult<GameReport> {
    let Manifest { name, title, boards, .. } = manifest;
    let versions = sql.all(
        "SELECT v.hash, v.hash = $2, v.published_at, v.retired_at, r.hash
         FROM versions v LEFT JOIN versions r ON r.id = v.replaced_id
         WHERE v.game = $1 ORDER BY v.id DESC",
        &[&name, &newest],
        |row| {
            let version: String = row.take()?;
            Ok(VersionReport {
                runs: verdict_counts(sql, &name, &version)?,
                version,
                newest: row.take()?,
                published_at: instant(row.take()?),
                retired_at: row.take::<Option<_>>()?.map(instant),
                replaced: row.take()?,
            })
        },
    )?;
    Ok(GameReport { name, title, boards, versions })
}

/// Stops a version from giving tickets. Those that it gave, and its replays, keep working.
#[utoipa::path(
    post, path = "/v1/admin/games/{game}/versions/{version}/retire", security(("operator" = [])),
    params(("game" = String, Path), ("version" = String, Path)), request_body = Option<Grounds>,
    responses((status = 204), Problem),
)]
async fn retire_version(
    app: AppState,
    _: Operator,
    Names((game, version)): Names<(String, String)>,
    SmallJson(Grounds { reason }): SmallJson<Grounds>,
) -> Result<StatusCode, Problem> {
    match games::retire(&app.store, game, version, Occasion::in_api(&app, reason)).await {
        Ok(()) => Ok(StatusCode::NO_CONTENT),
        Err(RetireError::Store(error)) => Err(error.into()),
        Err(error @ RetireError::Unknown) => Err(Code::VersionNotFound.because(error.to_string())),
        Err(error @ RetireError::Newest) => Err(Code::VersionIsNewest.because(error.to_string())),
    }
}
