use axum::{Json, http::StatusCode};
use jiff::Timestamp;
use reprise_seal::{Address, Signature};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::queries;
use crate::{
    app::{AppState, Routes},
    config::Millis,
    http::{Code, Names, Problem, SmallJson},
    players::PlayerId,
};

const PURPOSE: &str = "device binding 1";
/// Time for a slow request, and for servers' clocks to differ. Past it a signature is of no use to
/// a former player, even once the device is unbound.
const SIGNATURE_LIFE_MILLIS: u64 = 5 * 60 * 1_000;

pub(crate) fn routes() -> Routes {
    Routes::new().routes(routes!(list_devices)).routes(routes!(bind_device, unbind_device))
}

#[derive(Deserialize, ToSchema)]
struct BindingRequest {
    /// In hex: the device's signature, for the purpose `device binding 1`, over the 32 bytes of
    /// the server's address, the 8 of `signed_at` (big-endian) and then the player's id.
    signature: String,
    /// The `now` of a list of devices that is at most 5 minutes old.
    signed_at: i64,
}

#[derive(Serialize, ToSchema)]
struct BoundDevice {
    address: String,
    #[schema(value_type = String, format = DateTime)]
    bound_at: Timestamp,
}

#[derive(Serialize, ToSchema)]
struct BoundDevices {
    /// Oldest first.
    devices: Vec<BoundDevice>,
    /// The server's clock in Unix milliseconds, to date a binding by.
    now: i64,
}

impl BoundDevice {
    fn new(address: Address, bound_at: Millis) -> Self {
        let bound_at = Timestamp::from_millisecond(bound_at).unwrap_or_default();
        Self { address: address.to_string(), bound_at }
    }
}

/// Lists the player's devices.
#[utoipa::path(
    get, path = "/v1/players/me/devices", security(("player" = [])),
    responses((status = 200, body = BoundDevices), Problem),
)]
async fn list_devices(app: AppState, player: PlayerId) -> Result<Json<BoundDevices>, Problem> {
    let devices = app.store.lookup(move |sql| queries::of(sql, player)).await?;
    let devices = devices.into_iter().map(|(address, at)| BoundDevice::new(address, at));
    Ok(Json(BoundDevices { devices: devices.collect(), now: app.config.clock.now() }))
}

/// Makes the runs that a device seals to the server count as this player's, and as no other's.
#[utoipa::path(
    put, path = "/v1/players/me/devices/{address}", params(("address" = String, Path)),
    security(("player" = [])), request_body = BindingRequest,
    responses(
        (status = 201, body = BoundDevice),
        (status = 200, body = BoundDevice, description = "It was already this player's."),
        Problem,
    ),
)]
async fn bind_device(
    app: AppState,
    player: PlayerId,
    Names(address): Names<String>,
    SmallJson(request): SmallJson<BindingRequest>,
) -> Result<(StatusCode, Json<BoundDevice>), Problem> {
    let address = address.parse::<Address>();
    let address = address.map_err(|error| Code::InvalidInput.because(error.to_string()))?;
    let mut signature = Signature([0; 64]);
    hex::decode_to_slice(&request.signature, &mut signature.0)
        .map_err(|_| Code::InvalidInput.because("the signature must be 128 hex digits"))?;
    let id = app.store.lookup(move |sql| queries::public_id(sql, player)).await?;
    let (signed_at, server) = (request.signed_at, app.courier.address.to_bytes());
    address
        .verify(PURPOSE, &[&server, &signed_at.to_be_bytes(), id.as_bytes()], &signature)
        .map_err(|_| {
            Code::InvalidInput
                .because("the signature is not this device's, for this server, date and player")
        })?;

    let now = app.config.clock.now();
    if now.abs_diff(signed_at) > SIGNATURE_LIFE_MILLIS {
        return Err(
            Code::InvalidInput.because("signed_at is over 5 minutes from the server's clock")
        );
    }
    let bound = app.store.write(move |sql| queries::bind(sql, player, address, signed_at, now));
    let moved = || Code::InvalidInput.because("the device has signed for another player since");
    let (bound_at, is_new) = bound.await?.ok_or_else(moved)?;
    let status = if is_new { StatusCode::CREATED } else { StatusCode::OK };
    Ok((status, Json(BoundDevice::new(address, bound_at))))
}

/// Unbinds a device. Runs of its own that were waiting for a verdict are dropped.
#[utoipa::path(
    delete, path = "/v1/players/me/devices/{address}", params(("address" = String, Path)),
    security(("player" = [])), responses((status = 204, description = "It is unbound."), Problem),
)]
async fn unbind_device(
    app: AppState,
    player: PlayerId,
    Names(address): Names<String>,
) -> Result<StatusCode, Problem> {
    let unknown = || Code::NotFound.because("the player has no device with this address");
    let address = address.parse().map_err(|_| unknown())?;
    let was_bound = app.store.write(move |sql| queries::unbind(sql, player, address)).await?;
    was_bound.then_some(StatusCode::NO_CONTENT).ok_or_else(unknown)
}
