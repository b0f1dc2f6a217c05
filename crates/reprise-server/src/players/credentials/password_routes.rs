use axum::{Json, http::StatusCode};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    Proof,
    hasher::Asker,
    password::{self, Login, Password},
};
use crate::{
    app::AppState,
    http::{Code, Guesser, Peer, Problem, SmallJson},
    players::{
        caller::Caller,
        tokens::{self, NewToken, SignedIn},
    },
    token,
};

#[derive(Deserialize, ToSchema)]
pub(super) struct PasswordRequest {
    /// 3 to 64 characters, without spaces. Case does not matter.
    login: String,
    /// 8 to 256 characters.
    new_password: String,
    #[serde(flatten)]
    proof: Proof,
}

#[derive(Serialize, ToSchema)]
pub(super) struct PasswordSet {
    login: String,
    /// If the recovery code was the proof, the one that replaces it. Shown this once.
    #[schema(required)]
    recovery_code: Option<String>,
}

#[derive(Deserialize, ToSchema)]
pub(super) struct PasswordLogin {
    login: String,
    password: String,
    /// What to call the token in the player's list of them.
    label: Option<String>,
}

/// Sets the player's login and password. Changing them revokes every other token.
#[utoipa::path(
    put, path = "/v1/players/me/password", security(("player" = [])),
    request_body = PasswordRequest, responses((status = 200, body = PasswordSet), Problem),
)]
pub(super) async fn set_password(
    app: AppState,
    peer: Peer,
    caller: Caller,
    SmallJson(request): SmallJson<PasswordRequest>,
) -> Result<Json<PasswordSet>, Problem> {
    let login = Login::chosen(&request.login)?;
    let password = Password::chosen(&request.new_password, &login)?;
    // Whether a login is taken is a guess too.
    app.rate_limits.login(peer)?;
    let owner = request.proof.check(&app, caller).await?;
    let hash = app.hasher.hash(Asker::Address(peer), password).await?;

    let player = caller.player;
    let set = owner.write(&app, move |sql| {
        if password::find(sql, &login)?.is_some_and(|holder| holder.player != player) {
            return Ok(Err(Code::LoginTaken.because("another player has this login")));
        }
        if password::of(sql, player)?.is_some() {
            tokens::revoke_others(sql, caller)?;
        }
        password::set(sql, player, &login, &hash).map(|()| Ok(login))
    });
    let (Login(login), recovery_code) = set.await?;
    Ok(Json(PasswordSet { login, recovery_code }))
}

/// Gives a new token of the player who has this login and password.
#[utoipa::path(
    post, path = "/v1/logins/password", request_body = PasswordLogin,
    responses((status = 201, body = SignedIn), Problem),
)]
pub(super) async fn sign_in_with_password(
    app: AppState,
    peer: Peer,
    SmallJson(request): SmallJson<PasswordLogin>,
) -> Result<(StatusCode, Json<SignedIn>), Problem> {
    let (login, password) = (Login::typed(&request.login), Password::typed(&request.password));
    let token = NewToken::draw(request.label, app.config.clock.now())?;
    app.rate_limits.login(peer)?;
    app.rate_limits.guess(Guesser::Address { login: token::hash(&login.0), peer })?;

    let wrong = || Code::WrongCredentials.because("the login or the password is wrong");
    let wanted = login.clone();
    let hash = app.store.lookup(move |sql| password::find(sql, &wanted)).await?.map(|it| it.hash);
    if !app.hasher.verify(Asker::Address(peer), password, hash.clone()).await? {
        return Err(wrong());
    }
    let signed_in = app.store.write(move |sql| {
        let unchanged = password::find(sql, &login)?.filter(|it| Some(&it.hash) == hash.as_ref());
        unchanged.map(|stored| token.give_to(sql, stored.player)).transpose()
    });
    Ok((StatusCode::CREATED, Json(signed_in.await?.ok_or_else(wrong)?)))
}
