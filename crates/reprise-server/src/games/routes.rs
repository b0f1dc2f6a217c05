use axum::{Json, http::header, response::IntoResponse};
use reprise_replay::{Manifest, manifest::Board};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{find, queries};
use crate::{
    app::{AppState, Routes},
    http::{Code, Names, Problem},
};

pub(crate) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_games))
        .routes(routes!(get_game))
        .routes(routes!(get_version))
        .routes(routes!(get_module))
        .routes(routes!(get_view))
}

#[derive(Serialize, ToSchema)]
struct GameList {
    games: Vec<Game>,
}

#[derive(Serialize, ToSchema)]
struct Game {
    name: String,
    title: String,
    description: String,
    /// The newest.
    version: String,
    /// That version's, and then those of other seasons, each named `NAME@SEASON`.
    boards: Vec<Board>,
}

impl Game {
    fn new((version, manifest): (String, Manifest)) -> Self {
        let Manifest { name, title, description, boards, .. } = manifest;
        Self { name, title, description, version, boards }
    }
}

#[derive(Serialize, ToSchema)]
struct GameVersion {
    version: String,
    /// Whether it has a script that draws it in a browser.
    has_view: bool,
    #[serde(flatten)]
    manifest: Manifest,
}

/// Lists the games, by name.
#[utoipa::path(get, path = "/v1/games", responses((status = 200, body = GameList), Problem))]
async fn list_games(app: AppState) -> Result<Json<GameList>, Problem> {
    let newest = app.store.scan(queries::newest_of_each).await?;
    Ok(Json(GameList { games: newest.into_iter().map(Game::new).collect() }))
}

/// Describes a game.
#[utoipa::path(
    get, path = "/v1/games/{game}", params(("game" = String, Path)),
    responses((status = 200, body = Game), Problem),
)]
async fn get_game(app: AppState, Names(game): Names<String>) -> Result<Json<Game>, Problem> {
    let newest = find(&app, game, None).await?;
    let lookup = app
        .store
        .lookup(move |sql| queries::with_past_boards(sql, queries::manifest(sql, newest.id)?));
    Ok(Json(Game::new((newest.hash, lookup.await?))))
}

/// Gives a version's manifest.
#[utoipa::path(
    get, path = "/v1/games/{game}/versions/{version}",
    params(("game" = String, Path), ("version" = String, Path)),
    responses((status = 200, body = GameVersion), Problem),
)]
async fn get_version(
    app: AppState,
    Names((game, hash)): Names<(String, String)>,
) -> Result<Json<GameVersion>, Problem> {
    let found = find(&app, game, Some(hash)).await?;
    let lookup = app.store.lookup(move |sql| {
        let manifest = queries::manifest(sql, found.id)?;
        Ok(GameVersion {
            version: found.hash,
            has_view: queries::has_view(sql, found.id)?,
            manifest,
        })
    });
    Ok(Json(lookup.await?))
}

/// Gives a version's module: the very bytes that its runs are verified with.
#[utoipa::path(
    get, path = "/v1/games/{game}/versions/{version}/module",
    params(("game" = String, Path), ("version" = String, Path)),
    responses((status = 200, content_type = "application/wasm"), Problem),
)]
async fn get_module(
    app: AppState,
    Names((game, hash)): Names<(String, String)>,
) -> Result<impl IntoResponse, Problem> {
    let id = find(&app, game, Some(hash)).await?.id;
    let module = app.store.scan(move |sql| queries::module(sql, id)).await?;
    let forever = (header::CACHE_CONTROL, "public, max-age=31536000, immutable");
    Ok(([(header::CONTENT_TYPE, "application/wasm"), forever], module))
}

/// Gives the script that draws a version. It is outside the version's hash, and can change.
#[utoipa::path(
    get, path = "/v1/games/{game}/versions/{version}/view",
    params(("game" = String, Path), ("version" = String, Path)),
    responses((status = 200, content_type = "text/plain"), Problem),
)]
async fn get_view(
    app: AppState,
    Names((game, hash)): Names<(String, String)>,
) -> Result<impl IntoResponse, Problem> {
    let id = find(&app, game, Some(hash)).await?.id;
    let view = app.store.scan(move |sql| queries::view(sql, id)).await?;
    let view = view.ok_or_else(|| Code::ViewNotFound.because("the version has no view script"))?;
    // As JavaScript, it would pass the site's `script-src 'self'`, and could be a worker there.
    let headers = [
        (header::CONTENT_TYPE, "text/plain; charset=utf-8"),
        (header::CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'"),
        (header::CACHE_CONTROL, "no-cache"),
    ];
    Ok((headers, view))
}
