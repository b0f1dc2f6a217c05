//! Players: anonymous, and known by a bearer token of which only the hash is stored.

mod name;
mod queries;
mod routes;

use std::sync::Arc;

use axum::{extract::FromRequestParts, http::request::Parts};
use serde::Serialize;
use utoipa::ToSchema;

pub(crate) use routes::routes;

use crate::{
    app::App,
    http::{Code, Problem},
    store::{Row, StoreResult},
    token,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct PlayerId(pub i64);

/// What anyone may know of a player.
#[derive(Serialize, ToSchema)]
pub(crate) struct Player {
    id: String,
    name: String,
}

impl Player {
    /// Reads `public_id, name`.
    pub fn take(row: &mut Row) -> StoreResult<Self> {
        Ok(Self { id: row.take()?, name: row.take()? })
    }
}

/// A handler that takes a `PlayerId` is reached only with a known token, within that player's rate.
impl FromRequestParts<Arc<App>> for PlayerId {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Problem> {
        let hash = token::presented(parts, "a player's token")?;
        let player = app.store.lookup(move |sql| queries::owner_of(sql, hash)).await?;
        let player = player.ok_or_else(|| Code::Unauthenticated.because("the token is unknown"))?;
        app.rate_limits.player_call(player)?;
        Ok(player)
    }
}
