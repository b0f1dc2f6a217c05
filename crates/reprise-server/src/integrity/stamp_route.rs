use axum::Json;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    app::AppState,
    http::{Code, Names, Problem, SmallJson},
    runs::parse_digest,
    tickets,
};

#[derive(Deserialize, ToSchema)]
pub(super) struct StampRequest {
    /// How many have been played.
    frames: u32,
    /// The lower-case hex digest of the tape of those frames.
    sha256: String,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Stamp {
    /// For the submission's `timeline`.
    stamp: String,
}

/// Stamps the tape so far with the server's time. Nothing is stored. It takes no token: until a
/// ticket is spent only its player knows its id, and a stamp is of no use to anyone else.
#[utoipa::path(
    post, path = "/v1/tickets/{id}/stamps", params(("id" = String, Path)),
    request_body = StampRequest, responses((status = 200, body = Stamp), Problem),
)]
pub(super) async fn issue_stamp(
    app: AppState,
    Names(id): Names<String>,
    SmallJson(request): SmallJson<StampRequest>,
) -> Result<Json<Stamp>, Problem> {
    // After the body, or a request could be opened before its frames were played.
    let now = app.config.clock.now();
    let ticket = tickets::find(&app.store, &id).await?;
    let ticket =
        ticket.ok_or_else(|| Code::TicketNotFound.because("there is no ticket with this id"))?;
    // Its id is public by now, so it must not use up its player's rate.
    if ticket.spent {
        return Err(Code::TicketSpent.because("the ticket already holds a run"));
    }
    app.rate_limits.stamp(ticket.player)?;
    let sha256 = parse_digest(&request.sha256)?;
    Ok(Json(Stamp { stamp: app.keys.integrity.stamp(&id, request.frames, &sha256, now) }))
}
