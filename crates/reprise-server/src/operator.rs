//! The operator: whoever holds the server's one token, of which only the hash is stored.

use std::sync::Arc;

use axum::{extract::FromRequestParts, http::request::Parts};

use crate::{
    Config, ServerError,
    admin::{Action, Occasion},
    app::App,
    http::{Code, Problem},
    store::Store,
    token,
};

/// A handler that takes this is reached only with the operator's token.
pub(crate) struct Operator;

impl FromRequestParts<Arc<App>> for Operator {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Problem> {
        let hash = token::presented(parts, "the operator's token")?;
        let query = "SELECT count(*) > 0 FROM operator WHERE token_sha256 = $1";
        let known: bool = app.store.lookup(move |sql| sql.value(query, &[&hash])).await?;
        let refusal = || Code::Unauthenticated.because("that is not the operator's token");
        known.then_some(Self).ok_or_else(refusal)
    }
}

/// Makes the token, unless the database has one.
pub(crate) async fn first_token(app: &App) -> Result<Option<String>, ServerError> {
    let query = "INSERT INTO operator (id, token_sha256) VALUES (1, $1) ON CONFLICT DO NOTHING";
    let (token, is_stored) = make_token(&app.store, &app.config, query).await?;
    Ok(is_stored.then_some(token))
}

/// Makes a new token for the operator, and ends the old one. It works beside a running server.
pub async fn replace_operator_token(config: &Config) -> Result<String, ServerError> {
    let query = "INSERT INTO operator (id, token_sha256) VALUES (1, $1)
                 ON CONFLICT (id) DO UPDATE SET token_sha256 = excluded.token_sha256";
    let (token, _) = make_token(&Store::open_existing(&config.database)?, config, query).await?;
    Ok(token)
}

async fn make_token(
    store: &Store,
    config: &Config,
    query: &'static str,
) -> Result<(String, bool), ServerError> {
    let ((token, hash), occasion) = (token::new()?, Occasion::on_command_line(&config.clock));
    let is_stored = store.write(move |sql| match sql.execute(query, &[&hash])? {
        0 => Ok(false),
        _ => occasion.log(sql, Action::NewToken).map(|()| true),
    });
    Ok((token, is_stored.await?))
}
