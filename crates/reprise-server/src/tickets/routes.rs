use axum::{Json, http::StatusCode};
use jiff::Timestamp;
use reprise_replay::Seed;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::queries::{self, NewTicket};
use crate::{
    app::{AppState, Routes},
    games,
    http::{Code, Names, Problem, SmallJson},
    players::PlayerId,
    random,
};

pub(crate) fn routes() -> Routes {
    Routes::new().routes(routes!(issue_ticket))
}

#[derive(Deserialize, ToSchema)]
struct TicketRequest {
    /// The version that the client holds. Without it, the newest.
    version: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Ticket {
    id: String,
    /// An unsigned 64-bit decimal.
    #[schema(value_type = String)]
    seed: Seed,
    version: String,
    #[schema(value_type = String, format = DateTime)]
    expires_at: Timestamp,
}

/// Draws a seed for one run.
#[utoipa::path(
    post, path = "/v1/games/{game}/tickets", params(("game" = String, Path)),
    security(("player" = [])), request_body = Option<TicketRequest>,
    responses((status = 201, body = Ticket), Problem),
)]
async fn issue_ticket(
    app: AppState,
    player: PlayerId,
    Names(game): Names<String>,
    SmallJson(request): SmallJson<TicketRequest>,
) -> Result<(StatusCode, Json<Ticket>), Problem> {
    let version = games::find(&app, game, request.version).await?;
    if version.retired {
        return Err(Code::VersionRetired.because("this version is retired; load the newest"));
    }
    let issued_at = app.config.clock.now();
    let expires_at =
        issued_at.saturating_add_unsigned(app.config.ticket_lifetime.as_millis() as u64);
    let (id, seed) = (random::id()?, random::number()?);
    let new = NewTicket {
        public_id: id.clone(),
        player,
        version: version.id,
        seed,
        issued_at,
        expires_at,
    };
    app.store.write(move |sql| queries::insert(sql, &new)).await?;

    let expires_at = Timestamp::from_millisecond(expires_at).unwrap_or(Timestamp::MAX);
    let ticket = Ticket { id, seed: Seed(seed), version: version.hash, expires_at };
    Ok((StatusCode::CREATED, Json(ticket)))
}
