use axum::Json;
use reprise_replay::manifest::Period;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{
    Cursor, Entry, Standings,
    query::{Chosen, LadderQuery, Named},
    standings::{View, standings},
};
use crate::{
    app::{App, AppState},
    boards::ladder::LadderKey,
    http::{Asked, Code, CursorQuery, LimitQuery, Names, Problem},
    store::{Sql, StoreResult},
};

/// A long list of friends, whose ids still fit in any proxy's limit on a URL.
const MAX_PLAYERS: usize = 200;

/// Some entries of a board, and the state of the period that they are in.
#[derive(Serialize, ToSchema)]
pub(super) struct Page {
    #[serde(flatten)]
    standings: Standings,
    period: Period,
    /// Whether the period takes no more runs.
    #[serde(rename = "final")]
    is_final: bool,
    /// True while a new or changed board is being filled from the stored runs, and lacks some.
    filling: bool,
    /// The same in two pages only if no entry changed between them.
    revision: String,
}

#[derive(Serialize, ToSchema)]
pub(super) struct PlayerEntry {
    #[serde(flatten)]
    entry: Entry,
    /// How many entries there are in all, in this period and at this level.
    total: u64,
    /// True while a new or changed board is being filled from the stored runs, and lacks some.
    filling: bool,
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
pub(super) struct PlayersQuery {
    /// Up to 200 players' ids, with commas between them.
    ids: String,
}

/// Gives a page of a board, best first.
#[utoipa::path(
    get, path = "/v1/games/{game}/boards/{board}",
    params(("game" = String, Path), ("board" = String, Path), LimitQuery, CursorQuery, LadderQuery),
    responses((status = 200, body = Page), Problem),
)]
pub(super) async fn get_board(
    app: AppState,
    Names((game, board)): Names<(String, String)>,
    Asked(ladder): Asked<LadderQuery>,
    limit: Asked<LimitQuery>,
    cursor: Asked<CursorQuery>,
) -> Result<Json<Page>, Problem> {
    let named = Named { game, board, ladder, now: app.config.clock.now() };
    page(&app, named, move |sql, Chosen { board, period, level, .. }| {
        let cursor = cursor.get(Cursor::parse)?.unwrap_or_default();
        Ok(standings(sql, board, period, *level, &cursor, limit.get()?)?)
    })
    .await
}

/// Gives the entries of some players, best first, with their ranks on the whole board.
#[utoipa::path(
    get, path = "/v1/games/{game}/boards/{board}/players",
    params(("game" = String, Path), ("board" = String, Path), PlayersQuery, LadderQuery),
    responses((status = 200, body = Page), Problem),
)]
pub(super) async fn get_entries(
    app: AppState,
    Names((game, board)): Names<(String, String)>,
    Asked(ladder): Asked<LadderQuery>,
    Asked(players): Asked<PlayersQuery>,
) -> Result<Json<Page>, Problem> {
    let named = Named { game, board, ladder, now: app.config.clock.now() };
    page(&app, named, move |sql, chosen| {
        let ids: Vec<_> = players?.ids.split(',').map(String::from).collect();
        if ids.len() > MAX_PLAYERS {
            let detail = format!("there are {} ids; the limit is {MAX_PLAYERS}", ids.len());
            return Err(Code::InvalidInput.because(detail));
        }
        Ok(chosen.view(sql)?.map(|view| view.entries_of(&ids)).transpose()?.unwrap_or_default())
    })
    .await
}

/// Gives one player's entry on a board.
#[utoipa::path(
    get, path = "/v1/games/{game}/boards/{board}/players/{player}",
    params(
        ("game" = String, Path), ("board" = String, Path), ("player" = String, Path), LadderQuery,
    ),
    responses((status = 200, body = PlayerEntry), Problem),
)]
pub(super) async fn get_entry(
    app: AppState,
    Names((game, board, player)): Names<(String, String, String)>,
    Asked(ladder): Asked<LadderQuery>,
) -> Result<Json<PlayerEntry>, Problem> {
    let named = Named { game, board, ladder, now: app.config.clock.now() };
    let lookup = app.store.lookup_together(move |sql| {
        named.read(sql, |chosen| {
            let view = chosen.view(sql)?.ok_or_else(no_entry)?;
            let entry = view.entry_of(&player)?.ok_or_else(no_entry)?;
            Ok(Json(PlayerEntry { entry, total: view.total, filling: chosen.board.is_filling() }))
        })
    });
    lookup.await?
}

/// Gives the page of a board that has a player in its middle.
#[utoipa::path(
    get, path = "/v1/games/{game}/boards/{board}/players/{player}/around",
    params(
        ("game" = String, Path), ("board" = String, Path), ("player" = String, Path),
        LimitQuery, LadderQuery,
    ),
    responses((status = 200, body = Page), Problem),
)]
pub(super) async fn get_around(
    app: AppState,
    Names((game, board, player)): Names<(String, String, String)>,
    Asked(ladder): Asked<LadderQuery>,
    limit: Asked<LimitQuery>,
) -> Result<Json<Page>, Problem> {
    let named = Named { game, board, ladder, now: app.config.clock.now() };
    page(&app, named, move |sql, chosen| {
        let limit = limit.get()?;
        chosen.view(sql)?.ok_or_else(no_entry)?.around(&player, limit)?.ok_or_else(no_entry)
    })
    .await
}

async fn page(
    app: &App,
    named: Named,
    read: impl FnOnce(&Sql, &Chosen) -> Result<Standings, Problem> + Send + 'static,
) -> Result<Json<Page>, Problem> {
    let scan = app.store.scan(move |sql| {
        named.read(sql, |chosen| {
            let Chosen { period, now, .. } = chosen;
            let (standings, filling) = (read(sql, &chosen)?, chosen.board.is_filling());
            let (is_final, revision) = (period.is_final(now), chosen.revision(sql)?);
            Ok(Json(Page { standings, period, is_final, filling, revision }))
        })
    });
    scan.await?
}

impl Chosen {
    fn revision(&self, sql: &Sql) -> StoreResult<String> {
        let stamp = LadderKey::new(&self.board, &self.period, self.level).stamp(sql)?;
        let (ladder, changes) = stamp.unwrap_or_default();
        Ok(format!("{ladder}.{changes}"))
    }

    fn view<'a>(&'a self, sql: &'a Sql) -> StoreResult<Option<View<'a>>> {
        View::open(sql, &self.board, &self.period, self.level)
    }
}

fn no_entry() -> Problem {
    Code::EntryNotFound.because("the player is not on this board")
}
