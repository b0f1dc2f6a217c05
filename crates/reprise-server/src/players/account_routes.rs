use axum::{Json, http::StatusCode};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    Player,
    caller::{Caller, gone},
    credentials::{Proof, WaysIn},
    queries,
};
use crate::{
    app::{AppState, Routes},
    http::{Problem, SmallJson},
};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(get_account)).routes(routes!(delete_me))
}

/// What only the player may know of themselves.
#[derive(Serialize, ToSchema)]
struct Account {
    #[serde(flatten)]
    player: Player,
    banned: bool,
    #[serde(flatten)]
    ways_in: WaysIn,
}

/// Tells the player how they can sign in, and whether they are banned.
#[utoipa::path(
    get, path = "/v1/players/me/account", security(("player" = [])),
    responses((status = 200, body = Account), Problem),
)]
async fn get_account(app: AppState, caller: Caller) -> Result<Json<Account>, Problem> {
    let read = app.store.lookup(move |sql| {
        Ok((queries::find(sql, caller.player)?, WaysIn::of(sql, caller.player)?))
    });
    let (player, ways_in) = read.await?;
    Ok(Json(Account { player: player.ok_or_else(gone)?, banned: caller.banned, ways_in }))
}

/// Deletes the player and all that is theirs. The ranks close up.
#[utoipa::path(
    delete, path = "/v1/players/me", security(("player" = [])), request_body = Option<Proof>,
    responses((status = 204), Problem),
)]
async fn delete_me(
    app: AppState,
    caller: Caller,
    SmallJson(proof): SmallJson<Proof>,
) -> Result<StatusCode, Problem> {
    let now = app.config.clock.now();
    let owner = proof.check(&app, caller).await?;
    owner.write(&app, move |sql| queries::erase(sql, caller.player, now).map(Ok)).await?;
    Ok(StatusCode::NO_CONTENT)
}
