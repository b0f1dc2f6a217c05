use axum::{Json, http::StatusCode};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{Player, PlayerId, name, queries};
use crate::{
    app::{AppState, Routes},
    http::{Code, Peer, Problem, SmallJson},
    random, token,
};

pub(crate) fn routes() -> Routes {
    Routes::new().routes(routes!(create_player)).routes(routes!(get_me, rename_me))
}

#[derive(Deserialize, ToSchema)]
struct PlayerRequest {
    /// 1 to 64 characters in any script. Without it the server makes one up.
    name: Option<String>,
}

#[derive(Deserialize, ToSchema)]
struct RenameRequest {
    name: String,
}

#[derive(Serialize, ToSchema)]
struct NewPlayer {
    #[serde(flatten)]
    player: Player,
    /// Shown this once.
    token: String,
}

/// Creates a player.
#[utoipa::path(
    post, path = "/v1/players", request_body = Option<PlayerRequest>,
    responses((status = 201, body = NewPlayer), Problem),
)]
async fn create_player(
    app: AppState,
    peer: Peer,
    SmallJson(request): SmallJson<PlayerRequest>,
) -> Result<(StatusCode, Json<NewPlayer>), Problem> {
    let name = request.name.as_deref().map_or_else(name::invent, name::check)?;
    app.rate_limits.new_player(peer)?;
    let new = NewPlayer { player: Player { id: random::id()?, name }, token: random::token()? };
    let now = app.config.clock.now();
    let insert = app.store.write(move |sql| {
        queries::insert(sql, &new.player, token::hash(&new.token), now)?;
        Ok(new)
    });
    Ok((StatusCode::CREATED, Json(insert.await?)))
}

/// Tells whose token this is.
#[utoipa::path(
    get, path = "/v1/players/me", security(("player" = [])),
    responses((status = 200, body = Player), Problem),
)]
async fn get_me(app: AppState, id: PlayerId) -> Result<Json<Player>, Problem> {
    app.store.lookup(move |sql| queries::find(sql, id)).await?.map(Json).ok_or_else(gone)
}

/// Changes the player's name, on every board.
#[utoipa::path(
    patch, path = "/v1/players/me", security(("player" = [])), request_body = RenameRequest,
    responses((status = 200, body = Player), Problem),
)]
async fn rename_me(
    app: AppState,
    id: PlayerId,
    SmallJson(request): SmallJson<RenameRequest>,
) -> Result<Json<Player>, Problem> {
    let name = name::check(&request.name)?;
    app.store.write(move |sql| queries::rename(sql, id, &name)).await?.map(Json).ok_or_else(gone)
}

fn gone() -> Problem {
    Code::Unauthenticated.because("the player no longer exists")
}
