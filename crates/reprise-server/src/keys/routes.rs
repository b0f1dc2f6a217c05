use axum::Json;
use reprise_receipt::{Jwk, PublicKey};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{RECEIPTS, queries};
use crate::{
    app::{AppState, Routes},
    http::Problem,
};

pub(crate) fn routes() -> Routes {
    Routes::new().routes(routes!(get_server))
}

#[derive(Serialize, ToSchema)]
struct ServerKeys {
    /// What a device seals a run to.
    address: String,
    /// Every key that has signed receipts, newest first.
    receipt_keys: Vec<Jwk>,
}

/// Gives the server's public keys.
#[utoipa::path(get, path = "/v1/server", responses((status = 200, body = ServerKeys), Problem))]
async fn get_server(app: AppState) -> Result<Json<ServerKeys>, Problem> {
    let keys = app.store.lookup(move |sql| queries::public_keys(sql, RECEIPTS)).await?;
    let receipt_keys = keys.into_iter().map(|key| PublicKey(key).to_jwk()).collect();
    Ok(Json(ServerKeys { address: app.keys.identity.address().to_string(), receipt_keys }))
}
