//! A player's tokens: one for each time that they signed in.

use axum::{Json, http::StatusCode};
use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{Player, PlayerId, caller::Caller, queries};
use crate::{
    app::{AppState, Routes},
    config::{Millis, instant},
    http::{Code, Names, Problem},
    random,
    store::{Batched, Sql, StoreError, StoreResult, params},
    token,
};

/// Past it the oldest is revoked, so that signing in always works.
const MAX_PER_PLAYER: u32 = 32;
const MAX_LABEL_CHARS: usize = 64;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_tokens, revoke_other_tokens)).routes(routes!(revoke_token))
}

/// A player, and a token that is theirs from now on.
#[derive(Serialize, ToSchema)]
#[schema(as = NewPlayer)]
pub(super) struct SignedIn {
    #[serde(flatten)]
    player: Player,
    /// Shown this once.
    token: String,
}

#[derive(Serialize, ToSchema)]
struct TokenList {
    /// The newest first.
    tokens: Vec<ListedToken>,
}

#[derive(Serialize, ToSchema)]
struct ListedToken {
    id: String,
    #[schema(required)]
    label: Option<String>,
    #[schema(value_type = String, format = DateTime)]
    created_at: Timestamp,
    /// Whether this request came with it.
    current: bool,
}

pub(super) struct NewToken {
    id: String,
    secret: String,
    label: Option<String>,
    pub now: Millis,
}

impl NewToken {
    pub fn draw(label: Option<String>, now: Millis) -> Result<Self, Problem> {
        let text = label.as_deref().unwrap_or_default();
        if text.chars().count() > MAX_LABEL_CHARS || text.contains(char::is_control) {
            let rule = format!("a label has up to {MAX_LABEL_CHARS} characters, and no controls");
            return Err(Code::InvalidInput.because(rule));
        }
        Ok(Self { id: random::id()?, secret: random::token()?, label, now })
    }

    pub fn give_to(self, sql: &Sql, id: PlayerId) -> StoreResult<SignedIn> {
        sql.run(
            "DELETE FROM tokens WHERE player_id = $1 AND sha256 NOT IN (
                 SELECT sha256 FROM tokens WHERE player_id = $1 ORDER BY created_at DESC LIMIT $2
             )",
            &[&id.0, &(MAX_PER_PLAYER - 1)],
        )?;
        sql.run(
            "INSERT INTO tokens (sha256, player_id, public_id, label, created_at)
             VALUES ($1, $2, $3, $4, $5)",
            &[&token::hash(&self.secret), &id.0, &self.id, &self.label, &self.now],
        )?;
        let player = queries::find(sql, id)?.ok_or_else(|| StoreError::new("a player is gone"))?;
        Ok(SignedIn { player, token: self.secret })
    }
}

/// Asks whose token has this hash.
pub(super) struct HolderOf(pub [u8; 32]);

impl Batched for HolderOf {
    type Answer = Option<Caller>;

    fn answer(sql: &Sql, batch: &[Self]) -> StoreResult<Vec<Self::Answer>> {
        sql.optional_each(
            "SELECT p.id, t.sha256, p.banned_at IS NOT NULL
             FROM tokens t JOIN players p ON p.id = t.player_id WHERE t.sha256 = $1",
            batch.iter().map(|Self(token)| params(&[token])),
            |row| {
                Ok(Caller {
                    player: PlayerId(row.take()?),
                    token: row.take()?,
                    banned: row.take()?,
                })
            },
        )
    }
}

/// Does nothing if the caller's own token is gone, so two devices cannot end each other's at once.
pub(super) fn revoke_others(sql: &Sql, caller: Caller) -> StoreResult<()> {
    let query = "DELETE FROM tokens
                 WHERE sha256 <> $1 AND player_id = (SELECT player_id FROM tokens WHERE sha256 = $1)";
    sql.run(query, &[&caller.token])
}

/// Lists the player's tokens.
#[utoipa::path(
    get, path = "/v1/players/me/tokens", security(("player" = [])),
    responses((status = 200, body = TokenList), Problem),
)]
async fn list_tokens(app: AppState, caller: Caller) -> Result<Json<TokenList>, Problem> {
    let query = "SELECT public_id, label, created_at, sha256 = $2 FROM tokens
                 WHERE player_id = $1 ORDER BY created_at DESC, public_id";
    let tokens = app.store.lookup(move |sql| {
        sql.all(query, &[&caller.player.0, &caller.token], |row| {
            Ok(ListedToken {
                id: row.take()?,
                label: row.take()?,
                created_at: instant(row.take()?),
                current: row.take()?,
            })
        })
    });
    Ok(Json(TokenList { tokens: tokens.await? }))
}

/// Revokes all of the player's tokens but the one in this request.
#[utoipa::path(
    delete, path = "/v1/players/me/tokens", security(("player" = [])),
    responses((status = 204), Problem),
)]
async fn revoke_other_tokens(app: AppState, caller: Caller) -> Result<StatusCode, Problem> {
    app.store.write(move |sql| revoke_others(sql, caller)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Revokes one of the player's tokens.
#[utoipa::path(
    delete, path = "/v1/players/me/tokens/{id}", security(("player" = [])),
    params(("id" = String, Path, description = "From the list, or `current`.")),
    responses((status = 204), Problem),
)]
async fn revoke_token(
    app: AppState,
    caller: Caller,
    Names(id): Names<String>,
) -> Result<StatusCode, Problem> {
    let query = "DELETE FROM tokens
                 WHERE player_id = $1 AND (public_id = $2 OR ($2 = 'current' AND sha256 = $3))";
    let revoke = move |sql: &Sql| sql.execute(query, &[&caller.player.0, &id, &caller.token]);
    if app.store.write(revoke).await? == 0 {
        return Err(Code::TokenNotFound.because("you have no token with this id"));
    }
    Ok(StatusCode::NO_CONTENT)
}
