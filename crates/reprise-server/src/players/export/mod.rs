//! All that the server holds of a player, as one JSON document that is written while it is read.

mod columns;
mod sections;

use std::sync::Arc;

use axum::{body::Bytes, extract::State, http::header, response::IntoResponse};
use futures_util::stream;
use serde_json::{Map, Value};
use utoipa_axum::routes;

use super::PlayerId;
use crate::{
    app::{App, AppState, Routes},
    http::{Problem, streamed},
    store::{Sql, StoreResult},
};
use sections::Section;

const FORMAT: u32 = 1;
/// A piece ends with the ticket that takes it past this.
const PIECE_BYTES: usize = 32 << 10;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(export_me))
}

/// Gives all that the server holds of the player.
#[utoipa::path(
    get, path = "/v1/players/me/export", security(("player" = [])),
    responses((status = 200, body = Object), Problem),
)]
async fn export_me(State(app): AppState, player: PlayerId) -> Result<impl IntoResponse, Problem> {
    app.rate_limits.export(player)?;
    let pieces =
        stream::try_unfold(Some(Place::Start), move |place| next(app.clone(), player, place));
    let headers = [
        (header::CONTENT_TYPE, "application/json"),
        (header::CONTENT_DISPOSITION, "attachment; filename=\"reprise-export.json\""),
        (header::CACHE_CONTROL, "no-store"),
    ];
    Ok((headers, streamed(Bytes::new(), pieces).await?))
}

#[derive(Clone, Copy)]
enum Place {
    Start,
    AfterTicket(i64),
}

/// Each piece is a short read of its own, so a slow client holds no snapshot open.
async fn next(
    app: Arc<App>,
    player: PlayerId,
    place: Option<Place>,
) -> Result<Option<(Bytes, Option<Place>)>, Problem> {
    let Some(place) = place else { return Ok(None) };
    let (piece, place) = app.store.scan(move |sql| piece(sql, player, place)).await?;
    Ok(Some((app.answer_bytes.count(piece.into())?, place)))
}

fn piece(sql: &Sql, player: PlayerId, mut place: Place) -> StoreResult<(String, Option<Place>)> {
    let mut text = String::new();
    if let Place::Start = place {
        text = format!("{{\"format\":{FORMAT}");
        for (name, value) in read(sql, sections::OF_PLAYER, player.0)? {
            text += &format!(",\n\"{name}\":{value}");
        }
        text += ",\n\"tickets\":[";
    }
    loop {
        let (after, separator) = match place {
            Place::Start => (0, "\n"),
            Place::AfterTicket(id) => (id, ",\n"),
        };
        let query = "SELECT min(id) FROM tickets WHERE player_id = $1 AND id > $2";
        let Some(ticket) = sql.value(query, &[&player.0, &after])? else {
            return Ok((text + "\n]}\n", None));
        };
        text += separator;
        text += &Value::Object(read(sql, sections::OF_TICKET, ticket)?).to_string();
        place = Place::AfterTicket(ticket);
        if text.len() >= PIECE_BYTES {
            return Ok((text, Some(place)));
        }
    }
}

fn read(sql: &Sql, sections: &[Section], id: i64) -> StoreResult<Map<String, Value>> {
    sections.iter().map(|section| Ok((section.name.into(), section.read(sql, id)?))).collect()
}
