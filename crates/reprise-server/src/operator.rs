//! The operator: whoever holds the server's one token, of which only the hash is stored.

use std::sync::Arc;

use axum::{extract::FromRequestParts, http::request::Parts};

use crate::{
    Config, ServerError,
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
        let known: bool = app.store.lookup(|sql| sql.value(query, &[&hash])).await?;
        let refusal = || Code::Unauthenticated.because("that is not the operator's token");
        known.then_some(Self).ok_or_else(refusal)
    }
}

/// Makes the token, unless the database has one.
pub(crate) async fn first_token(store: &Store) -> Result<Option<String>, ServerError> {
    let query = "INSERT INTO operator (id, token_sha256) VALUES (1, $1) ON CONFLICT DO NOTHING";
    let (token, hash) = token::new()?;
    let made = store.write(move |sql| sql.execute(query, &[&hash])).await? > 0;
    Ok(made.then_some(token))
}

/// Makes a new token for the operator, and ends the old one. It works beside a running server.
pub async fn replace_operator_token(config: &Config) -> Result<String, ServerError> {
    let query = "INSERT INTO operator (id, token_sha256) VALUES (1, $1)
                 ON CONFLICT (id) DO UPDATE SET token_sha256 = excluded.token_sha256";
    let (token, hash) = token::new()?;
    Store::open_existing(&config.database)?.write(move |sql| sql.execute(query, &[&hash])).await?;
    Ok(token)
}
