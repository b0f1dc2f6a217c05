use axum::{
    Json,
    extract::{Query, rejection::QueryRejection},
};
use reprise_protocol::Level;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{
    StoredBoard,
    position::Position,
    ranking::{self, Entry, Page},
};
use crate::{
    app::{App, AppState, Routes},
    games,
    http::{Code, Names, Problem},
};

const DEFAULT_LIMIT: u32 = 25;
const MAX_LIMIT: u64 = 1_000;

pub(crate) fn routes() -> Routes {
    Routes::new().routes(routes!(get_board)).routes(routes!(get_entry))
}

/// An empty value is the same as none.
#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
struct PageQuery {
    /// Entries in the page: 25 unless given, and never more than 1,000.
    #[param(value_type = Option<u32>, minimum = 1)]
    limit: String,
    /// The `next` of the page before.
    #[param(value_type = Option<String>)]
    cursor: String,
}

impl PageQuery {
    fn limit(&self) -> Result<u32, Problem> {
        match self.limit.parse::<u64>() {
            _ if self.limit.is_empty() => Ok(DEFAULT_LIMIT),
            Ok(limit @ 1..) => Ok(limit.min(MAX_LIMIT) as u32),
            _ => Err(Code::InvalidInput.because("limit must be a positive whole number")),
        }
    }

    fn after(&self) -> Result<Position, Problem> {
        if self.cursor.is_empty() {
            return Ok(Position::TOP);
        }
        let position = Position::from_cursor(&self.cursor);
        position.ok_or_else(|| Code::InvalidInput.because("cursor is not the `next` of a page"))
    }
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
struct LevelQuery {
    /// Ranks as if only runs of at least this level had been played.
    #[param(value_type = Option<Level>)]
    level: String,
}

impl LevelQuery {
    fn level(&self) -> Result<Level, Problem> {
        let named = Level::ALL.into_iter().find(|level| level.name() == self.level);
        named.or(self.level.is_empty().then_some(Level::Offline)).ok_or_else(|| {
            let levels = Level::ALL.map(Level::name).join(", ");
            Code::InvalidInput.because(format!("level must be one of {levels}"))
        })
    }
}

fn parsed<T>(query: Result<Query<T>, QueryRejection>) -> Result<T, Problem> {
    query.map(|Query(query)| query).map_err(|error| Code::InvalidInput.because(error.body_text()))
}

/// Gives a page of a board, best first.
#[utoipa::path(
    get, path = "/v1/games/{game}/boards/{board}",
    params(("game" = String, Path), ("board" = String, Path), PageQuery, LevelQuery),
    responses((status = 200, body = Page), Problem),
)]
async fn get_board(
    app: AppState,
    Names((game, board)): Names<(String, String)>,
    query: Result<Query<PageQuery>, QueryRejection>,
    filter: Result<Query<LevelQuery>, QueryRejection>,
) -> Result<Json<Page>, Problem> {
    let board = find(&app, game, board).await?;
    let (query, level) = (parsed(query)?, parsed(filter)?.level()?);
    let (after, limit) = (query.after()?, query.limit()?);
    Ok(Json(app.store.scan(move |sql| board.page(sql, level, after, limit)).await?))
}

/// Gives one player's entry on a board.
#[utoipa::path(
    get, path = "/v1/games/{game}/boards/{board}/players/{player}",
    params(
        ("game" = String, Path), ("board" = String, Path), ("player" = String, Path), LevelQuery,
    ),
    responses((status = 200, body = Entry), Problem),
)]
async fn get_entry(
    app: AppState,
    Names((game, board, player)): Names<(String, String, String)>,
    filter: Result<Query<LevelQuery>, QueryRejection>,
) -> Result<Json<Entry>, Problem> {
    let board = find(&app, game, board).await?;
    let level = parsed(filter)?.level()?;
    let entry = app.store.scan(move |sql| board.entry_of(sql, level, &player)).await?;
    entry.map(Json).ok_or_else(|| Code::EntryNotFound.because("the player is not on this board"))
}

async fn find(app: &App, game: String, name: String) -> Result<StoredBoard, Problem> {
    if let Some(board) = app.store.lookup(|sql| ranking::find(sql, &game, &name)).await? {
        return Ok(board);
    }
    games::find(app, game, None).await?;
    Err(Code::BoardNotFound.because("the game has no board of that name"))
}
