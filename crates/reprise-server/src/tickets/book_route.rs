use axum::{Json, http::StatusCode};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    TicketConfig,
    issued::{Issued, check_id, version_retired},
    queries::{self, Holder},
};
use crate::{
    app::AppState,
    config::Millis,
    games::{self, Version},
    http::{Names, Peer, Problem, SmallJson},
    integrity::Drawer,
    players::Unbanned,
    store::{Sql, StoreResult},
};

/// What a device with a full stock still gets, so that its next few runs are on today's tickets.
const FEWEST_TICKETS: u32 = 3;
const DAY: Millis = 24 * 60 * 60 * 1_000;
/// So that no answer sends a device straight back.
const SOONEST_RENEWAL: Millis = 60 * 1_000;

#[derive(Deserialize, ToSchema)]
pub(super) struct BookRequest {
    /// The version that the device holds. Without it, the newest.
    version: Option<String>,
    /// How many usable tickets of that version the device still has.
    #[serde(default)]
    held: u32,
}

#[derive(Serialize, ToSchema)]
pub(super) struct TicketBook {
    /// Fewer than wanted, or none, past the player's allowance.
    tickets: Vec<Issued>,
    /// How many tickets to keep.
    size: u32,
    /// When to ask for the next book. After a short one, asking sooner is of no use.
    renew_after_secs: u32,
}

/// A request for a book, and what it is judged by.
struct Order {
    holder: Holder,
    book: String,
    version: Version,
    now: Millis,
    config: TicketConfig,
    limited: bool,
}

/// Stocks a device with tickets for play without a network. Asking again gives the same tickets.
#[utoipa::path(
    put, path = "/v1/games/{game}/ticket-books/{book}",
    params(
        ("game" = String, Path),
        ("book" = String, Path, description = "Made up by the device: 16 to 64 URL-safe characters."),
    ),
    security(("player" = [])), request_body = BookRequest,
    responses(
        (status = 201, body = TicketBook, description = "The tickets are new."),
        (status = 200, body = TicketBook, description = "The book was issued before, or is empty."),
        Problem,
    ),
)]
pub(super) async fn issue_book(
    app: AppState,
    Unbanned(player): Unbanned,
    peer: Peer,
    Names((game, book)): Names<(String, String)>,
    SmallJson(request): SmallJson<BookRequest>,
) -> Result<(StatusCode, Json<TicketBook>), Problem> {
    let version = games::find(&app, game.clone(), request.version).await?;
    check_id("a book's id", &book)?;
    let (config, now) = (app.config.tickets, app.config.clock.now());
    let wanted = config.book_size.saturating_sub(request.held).max(FEWEST_TICKETS);
    let drawn = (0..wanted.min(config.book_size))
        .map(|_| Issued::draw(&version, now, config.stocked_lifetime))
        .collect::<Result<_, _>>()?;

    let holder = Holder { player, game };
    let order = Order { holder, book, version, now, config, limited: app.config.rate_limits };
    let drawer = Drawer::new(&app, player, peer);
    let (status, book) = app.store.write(move |sql| order.fill(sql, drawn, drawer)).await??;
    Ok((status, Json(book)))
}

impl Order {
    /// An empty book is not stored, so asking for nothing cannot fill the disk.
    fn fill(
        &self,
        sql: &Sql,
        mut drawn: Vec<Issued>,
        drawer: Drawer,
    ) -> StoreResult<Result<(StatusCode, TicketBook), Problem>> {
        let earlier = queries::of_book(sql, &self.holder, &self.book)?;
        if !earlier.is_empty() {
            return Ok(Ok((StatusCode::OK, self.bind(sql, earlier)?)));
        }
        if self.version.retired {
            return Ok(Err(version_retired()));
        }
        drawn.truncate(self.room(sql)? as usize);
        for ticket in &drawn {
            queries::insert(sql, self.holder.player, self.version.id, Some(&self.book), ticket)?;
        }
        if drawn.is_empty() {
            return Ok(Ok((StatusCode::OK, self.bind(sql, drawn)?)));
        }
        drawer.count_at_address(sql, drawn.len() as u32)?;
        Ok(Ok((StatusCode::CREATED, self.bind(sql, drawn)?)))
    }

    fn room(&self, sql: &Sql) -> StoreResult<u32> {
        if !self.limited {
            return Ok(u32::MAX);
        }
        let today = queries::stocked_since(sql, &self.holder, self.now - DAY)?.count;
        let unspent = queries::unspent_stocked(sql, &self.holder, self.now)?.count;
        let TicketConfig { stocked_per_day, stocked_unspent, .. } = self.config;
        Ok(stocked_per_day.saturating_sub(today).min(stocked_unspent.saturating_sub(unspent)))
    }

    /// A book is due a day after its issue or, once the allowance is used up, when that comes back.
    fn bind(&self, sql: &Sql, tickets: Vec<Issued>) -> StoreResult<TicketBook> {
        let today = queries::stocked_since(sql, &self.holder, self.now - DAY)?;
        let used_up = self.limited && today.count >= self.config.stocked_per_day;
        let issued_at = tickets.first().map_or(self.now, |ticket| ticket.issued_at);
        let since = today.earliest.filter(|_| used_up).unwrap_or(issued_at);
        let wait = (since + DAY - self.now).clamp(SOONEST_RENEWAL, DAY) as u32;
        let (size, renew_after_secs) = (self.config.book_size, wait.div_ceil(1_000));
        Ok(TicketBook { tickets, size, renew_after_secs })
    }
}
