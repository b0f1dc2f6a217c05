//! A handler that takes one of these is reached only with a known token, within its player's rate.

use std::sync::Arc;

use axum::{extract::FromRequestParts, http::request::Parts};

use super::{PlayerId, tokens};
use crate::{
    app::App,
    http::{Code, Problem},
    token,
};

/// A player, and the hash of the token that they came with.
#[derive(Clone, Copy)]
pub(super) struct Caller {
    pub player: PlayerId,
    pub token: [u8; 32],
    pub banned: bool,
}

/// For what a banned player may not do: begin a run, or take a name.
pub(crate) struct Unbanned(pub PlayerId);

impl FromRequestParts<Arc<App>> for Caller {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Problem> {
        let hash = token::presented(parts, "a player's token")?;
        let caller = app.store.lookup_batched(tokens::HolderOf(hash)).await?;
        let caller = caller.ok_or_else(|| Code::Unauthenticated.because("the token is unknown"))?;
        app.rate_limits.player_call(caller.player)?;
        Ok(caller)
    }
}

impl FromRequestParts<Arc<App>> for PlayerId {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Problem> {
        Ok(Caller::from_request_parts(parts, app).await?.player)
    }
}

impl FromRequestParts<Arc<App>> for Unbanned {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Problem> {
        let Caller { player, banned, .. } = Caller::from_request_parts(parts, app).await?;
        if banned {
            return Err(Code::Banned.because("the operator has banned this player"));
        }
        Ok(Self(player))
    }
}

pub(super) fn gone() -> Problem {
    Code::Unauthenticated.because("the player no longer exists")
}
