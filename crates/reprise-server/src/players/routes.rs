use axum::{Json, http::StatusCode};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    Name, Player, PlayerId, Unbanned,
    caller::gone,
    queries,
    tokens::{NewToken, SignedIn},
};
use crate::{
    app::{AppState, Routes},
    http::{Peer, Problem, SmallJson},
    random,
};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(create_player)).routes(routes!(get_me, rename_me))
}

#[derive(Deserialize, ToSchema)]
struct PlayerRequest {
    /// 1 to 64 characters in any script. Without it the server makes one up.
    name: Option<String>,
    /// What to call the token in the player's list of them.
    label: Option<String>,
}

#[derive(Deserialize, ToSchema)]
struct RenameRequest {
    name: String,
}

/// Creates a player.
#[utoipa::path(
    post, path = "/v1/players", request_body = Option<PlayerRequest>,
    responses((status = 201, body = SignedIn), Problem),
)]
async fn create_player(
    app: AppState,
    peer: Peer,
    SmallJson(request): SmallJson<PlayerRequest>,
) -> Result<(StatusCode, Json<SignedIn>), Problem> {
    let name = request.name.as_deref().map_or_else(Name::invent, Name::parse)?;
    let (id, token) = (random::id()?, NewToken::draw(request.label, app.config.clock.now())?);
    app.rate_limits.new_player(peer)?;
    let created = app.store.write(move |sql| {
        if let Err(refusal) = name.check_against_others(sql, None)? {
            return Ok(Err(refusal));
        }
        let player = queries::insert(sql, &id, &name, token.now)?;
        token.give_to(sql, player).map(Ok)
    });
    Ok((StatusCode::CREATED, Json(created.await??)))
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
    Unbanned(id): Unbanned,
    SmallJson(request): SmallJson<RenameRequest>,
) -> Result<Json<Player>, Problem> {
    let name = Name::parse(&request.name)?;
    app.store.write(move |sql| name.give_to(sql, id)).await?.map(Json)
}
