use std::time::Duration;

use axum::{Json, http::StatusCode};
use serde::Deserialize;
use utoipa::ToSchema;

use super::{
    attempt::Attempt,
    issued::{Issued, version_retired},
    queries::{self, Holder},
};
use crate::{
    app::AppState,
    games,
    http::{Code, Names, Peer, Problem, SmallJson},
    integrity::Drawer,
    players::Unbanned,
    store::{Sql, StoreResult},
};

#[derive(Deserialize, ToSchema)]
pub(super) struct TicketRequest {
    /// The version that the client holds. Without it, the newest.
    version: Option<String>,
    /// A board that is a challenge. The ticket is then one of the player's attempts at it, on the
    /// challenge's seed and version.
    challenge: Option<String>,
    /// Made up by the device for an attempt: 16 to 64 URL-safe characters. Asking again with it in
    /// the same period gives the same ticket.
    draw: Option<String>,
}

/// Draws a seed for a run that begins now.
#[utoipa::path(
    post, path = "/v1/games/{game}/tickets", params(("game" = String, Path)),
    security(("player" = [])), request_body = Option<TicketRequest>,
    responses(
        (status = 201, body = Issued, description = "The ticket is new."),
        (status = 200, body = Issued, description = "This `draw` was answered before."),
        Problem,
    ),
)]
pub(super) async fn issue_ticket(
    app: AppState,
    Unbanned(player): Unbanned,
    peer: Peer,
    Names(game): Names<String>,
    SmallJson(request): SmallJson<TicketRequest>,
) -> Result<(StatusCode, Json<Issued>), Problem> {
    let TicketRequest { version, challenge, draw } = request;
    let bound = app.config.rate_limits.then_some(app.config.tickets.fresh_unspent);
    let drawer = Drawer::new(&app, player, peer);
    if let Some(board) = challenge {
        let attempt = Attempt { holder: Holder { player, game }, board, version, draw, drawer };
        return attempt.draw(&app, bound).await.map(|(status, ticket)| (status, Json(ticket)));
    }
    let version = games::find(&app, game.clone(), version).await?;
    if version.retired {
        return Err(version_retired());
    }
    let ticket = Issued::draw(&version, app.config.clock.now(), app.config.tickets.fresh_lifetime)?;
    let holder = Holder { player, game };
    let issued = app.store.write(move |sql| {
        if let Some(refusal) = refusal(sql, &holder, &ticket, bound)? {
            return Ok(Err(refusal));
        }
        drawer.count_fresh(sql, &holder.game)?;
        queries::insert(sql, player, version.id, None, &ticket).map(|()| Ok(ticket))
    });
    Ok((StatusCode::CREATED, Json(issued.await??)))
}

pub(super) fn refusal(
    sql: &Sql,
    holder: &Holder,
    ticket: &Issued,
    bound: Option<u32>,
) -> StoreResult<Option<Problem>> {
    let Some(bound) = bound else { return Ok(None) };
    let unspent = queries::unspent_fresh(sql, holder, ticket.issued_at)?;
    Ok((unspent.count >= bound).then(|| {
        let wait = unspent.earliest.unwrap_or(ticket.expires_at) - ticket.issued_at;
        Code::RateLimited
            .because(format!(
                "{bound} of your tickets for this game are neither played nor expired"
            ))
            .retry_after(Duration::from_millis(wait.unsigned_abs()))
    }))
}
