//! Players: anonymous, and known by a bearer token of which only the hash is stored.

mod name;
mod queries;
mod routes;

use std::sync::Arc;

use axum::{
    extract::FromRequestParts,
    http::{header, request::Parts},
};
use serde::Serialize;
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

pub(crate) use routes::routes;

use crate::{
    app::App,
    http::{Code, Problem},
    store::{Row, StoreResult},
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

/// A token has 256 random bits, so a fast hash without salt is as good as a slow one.
fn token_hash(token: &str) -> [u8; 32] {
    Sha256::digest(token).into()
}

/// A handler that takes a `PlayerId` is reached only with a known token, within that player's rate.
impl FromRequestParts<Arc<App>> for PlayerId {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Problem> {
        let hash = bearer_token(parts).map(token_hash).ok_or_else(|| {
            Code::Unauthenticated.because("send a player's token as `Authorization: Bearer TOKEN`")
        })?;
        let player = app.store.lookup(move |sql| queries::owner_of(sql, hash)).await?;
        let player = player.ok_or_else(|| Code::Unauthenticated.because("the token is unknown"))?;
        app.rate_limits.player_call(player)?;
        Ok(player)
    }
}

fn bearer_token(parts: &Parts) -> Option<&str> {
    let (scheme, token) =
        parts.headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
