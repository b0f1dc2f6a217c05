use axum::{Json, http::StatusCode};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    Proof,
    studio::{Identity, identify},
    subjects,
};
use crate::{
    app::AppState,
    http::{Code, Peer, Problem, SmallJson},
    players::{
        Name, PlayerId,
        caller::Caller,
        queries,
        tokens::{NewToken, SignedIn},
    },
    random,
    store::{Sql, StoreResult},
};

#[derive(Deserialize, ToSchema)]
pub(super) struct StudioLogin {
    jwt: String,
    /// What to call the token in the player's list of them.
    label: Option<String>,
}

#[derive(Deserialize, ToSchema)]
pub(super) struct LinkRequest {
    jwt: String,
    #[serde(flatten)]
    proof: Proof,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Linked {
    issuer: String,
    /// If the recovery code was the proof, the one that replaces it. Shown this once.
    #[schema(required)]
    recovery_code: Option<String>,
}

/// Gives a new token of the player whom a studio's JWT stands for, and creates them if need be.
#[utoipa::path(
    post, path = "/v1/logins/studio", request_body = StudioLogin,
    responses((status = 201, body = SignedIn), Problem),
)]
pub(super) async fn sign_in_with_studio(
    app: AppState,
    peer: Peer,
    SmallJson(request): SmallJson<StudioLogin>,
) -> Result<(StatusCode, Json<SignedIn>), Problem> {
    app.rate_limits.login(peer)?;
    let now = app.config.clock.now();
    let identity = identify(&app.config.studios, request.jwt.trim(), now)?;
    let (token, public_id) = (NewToken::draw(request.label, now)?, random::id()?);
    let invented = Name::invent()?;
    let signed_in = app.store.write(move |sql| {
        if let Some(player) = subjects::player_of(sql, &identity)? {
            return token.give_to(sql, player);
        }
        let name = acceptable_name(sql, &identity)?.unwrap_or(invented);
        let player = queries::insert(sql, &public_id, &name, now)?;
        subjects::link(sql, &identity, player)?;
        subjects::pass_on_ban(sql, &identity, player)?;
        token.give_to(sql, player)
    });
    Ok((StatusCode::CREATED, Json(signed_in.await?)))
}

/// A name that the studio allows and this server does not is no reason to turn a player away.
fn acceptable_name(sql: &Sql, identity: &Identity) -> StoreResult<Option<Name>> {
    let Some(Ok(name)) = identity.name.as_deref().map(Name::parse) else { return Ok(None) };
    Ok(name.check_against_others(sql, None)?.is_ok().then_some(name))
}

/// Makes a studio's login lead to the player who is signed in. It cannot be undone.
#[utoipa::path(
    put, path = "/v1/players/me/studio-login", security(("player" = [])),
    request_body = LinkRequest, responses((status = 200, body = Linked), Problem),
)]
pub(super) async fn link_studio_login(
    app: AppState,
    caller: Caller,
    SmallJson(request): SmallJson<LinkRequest>,
) -> Result<Json<Linked>, Problem> {
    let identity = identify(&app.config.studios, request.jwt.trim(), app.config.clock.now())?;
    let issuer = identity.issuer.clone();
    let owner = request.proof.check(&app, caller).await?;
    let ((), recovery_code) =
        owner.write(&app, move |sql| link(sql, &identity, caller.player)).await?;
    Ok(Json(Linked { issuer, recovery_code }))
}

fn link(sql: &Sql, identity: &Identity, player: PlayerId) -> StoreResult<Result<(), Problem>> {
    Ok(match subjects::player_of(sql, identity)? {
        Some(linked) if linked == player => Ok(()),
        Some(_) => Err(Code::LoginTaken.because("this login leads to another player")),
        None if subjects::issuers_of(sql, player)?.contains(&identity.issuer) => {
            Err(Code::LoginTaken.because("the player has another login of this issuer"))
        }
        None if subjects::left_a_ban(sql, identity)? => {
            Err(Code::Banned.because("this login's last player was banned"))
        }
        None => Ok(subjects::link(sql, identity, player)?),
    })
}
