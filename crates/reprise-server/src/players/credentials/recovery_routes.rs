use axum::{Json, http::StatusCode};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    Proof,
    recovery_code::{self, RecoveryCode},
};
use crate::{
    app::AppState,
    http::{Code, Problem, SmallJson},
    players::{
        caller::Caller,
        tokens::{NewToken, SignedIn},
    },
};

/// With the used code it is as good as the new one, so it must be as hard to guess.
const MIN_RETRY_KEY_CHARS: usize = 16;

#[derive(Serialize, ToSchema)]
pub(super) struct NewRecoveryCode {
    /// Shown this once.
    recovery_code: String,
}

#[derive(Deserialize, ToSchema)]
pub(super) struct RecoveryLogin {
    recovery_code: String,
    /// At least 16 random characters. If the answer is lost, the same code and key work again.
    retry_key: Option<String>,
    /// What to call the token in the player's list of them.
    label: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Recovered {
    #[serde(flatten)]
    signed_in: SignedIn,
    /// It replaces the one that was used. Shown this once.
    recovery_code: String,
}

/// Makes a recovery code, and ends the one before it.
#[utoipa::path(
    post, path = "/v1/players/me/recovery-code", security(("player" = [])),
    request_body = Option<Proof>, responses((status = 201, body = NewRecoveryCode), Problem),
)]
pub(super) async fn replace_recovery_code(
    app: AppState,
    caller: Caller,
    SmallJson(proof): SmallJson<Proof>,
) -> Result<(StatusCode, Json<NewRecoveryCode>), Problem> {
    let code = RecoveryCode::draw()?;
    let owner = proof.check(&app, caller).await?;
    let replace = owner.write(&app, move |sql| {
        recovery_code::set(sql, caller.player, &code).map(|()| Ok(code.to_string()))
    });
    let (recovery_code, _) = replace.await?;
    Ok((StatusCode::CREATED, Json(NewRecoveryCode { recovery_code })))
}

/// Gives a new token of the player who has this recovery code, and replaces the code.
#[utoipa::path(
    post, path = "/v1/logins/recovery-code", request_body = RecoveryLogin,
    responses((status = 201, body = Recovered), Problem),
)]
pub(super) async fn sign_in_with_recovery_code(
    app: AppState,
    SmallJson(request): SmallJson<RecoveryLogin>,
) -> Result<(StatusCode, Json<Recovered>), Problem> {
    let (used, next) = (RecoveryCode::typed(&request.recovery_code)?, RecoveryCode::draw()?);
    if request.retry_key.as_ref().is_some_and(|key| key.len() < MIN_RETRY_KEY_CHARS) {
        let rule = format!("retry_key must have at least {MIN_RETRY_KEY_CHARS} characters");
        return Err(Code::InvalidInput.because(rule));
    }
    let retry_hash = request.retry_key.map(|key| used.hash_with(&key));
    let token = NewToken::draw(request.label, app.config.clock.now())?;
    let recovered = app.store.write(move |sql| {
        let Some(player) = recovery_code::use_up(sql, used.hash(), retry_hash, &next)? else {
            return Ok(Err(recovery_code::wrong()));
        };
        let signed_in = token.give_to(sql, player)?;
        Ok(Ok(Recovered { signed_in, recovery_code: next.to_string() }))
    });
    Ok((StatusCode::CREATED, Json(recovered.await??)))
}
