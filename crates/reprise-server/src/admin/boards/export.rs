//! A period of a board as CSV, written while it is read.

use std::{iter, sync::Arc};

use axum::{body::Bytes, extract::State, http::header, response::IntoResponse};
use csv::{Terminator, WriterBuilder};
use futures_util::stream;
use reprise_replay::manifest::Board;

use crate::{
    app::{App, AppState},
    boards::{self, Chosen, Cursor, Entry, LadderQuery, Named, Standings},
    http::{Asked, Code, Names, Problem, streamed},
    operator::Operator,
    store::{Sql, StoreError, StoreResult},
};

/// About 50 KB.
const PIECE_ENTRIES: u32 = 500;
/// What a spreadsheet takes for the start of a formula, in ASCII and at full width. The apostrophe
/// is here so that taking one off always gives the text back.
const GUARDED: [char; 11] = ['=', '+', '-', '@', '\t', '\r', '＝', '＋', '－', '＠', '\''];

/// Gives every entry of a period, best first.
#[utoipa::path(
    get, path = "/v1/admin/games/{game}/boards/{board}/export", security(("operator" = [])),
    params(("game" = String, Path), ("board" = String, Path), LadderQuery),
    responses((status = 200, content_type = "text/csv", body = String), Problem),
)]
pub(super) async fn export_period(
    State(app): AppState,
    _: Operator,
    Names((game, board)): Names<(String, String)>,
    Asked(ladder): Asked<LadderQuery>,
) -> Result<impl IntoResponse, Problem> {
    let named = Named { game, board, ladder, now: app.config.clock.now() };
    let chosen = Arc::new(app.store.lookup(move |sql| named.read(sql, Ok)).await??);
    if chosen.board.is_filling() {
        return Err(Code::Busy.because("the board is still being filled from the stored runs"));
    }
    let head = csv([columns(&chosen.board.definition)])?;
    let pieces = stream::try_unfold(Some(Cursor::default()), move |cursor| {
        piece(app.clone(), chosen.clone(), cursor)
    });
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
        (header::CONTENT_DISPOSITION, "attachment; filename=\"board.csv\""),
    ];
    Ok((headers, streamed(head, pieces).await?))
}

/// Each is a short read of its own, so a slow client holds no snapshot open.
async fn piece(
    app: Arc<App>,
    chosen: Arc<Chosen>,
    cursor: Option<Cursor>,
) -> Result<Option<(Bytes, Option<Cursor>)>, Problem> {
    let Some(cursor) = cursor else { return Ok(None) };
    let scan = app.store.scan(move |sql| {
        let Standings { entries, next, .. } = read(sql, &chosen, &cursor)?;
        Ok((csv(entries.into_iter().map(cells))?, next))
    });
    let (bytes, next) = scan.await?;
    Ok(Some((app.answer_bytes.count(bytes)?, next)))
}

fn read(sql: &Sql, chosen: &Chosen, cursor: &Cursor) -> StoreResult<Standings> {
    let Chosen { board: began, period, level, .. } = chosen;
    let board = boards::find(sql, &began.game, &began.definition.name)?
        .filter(|board| board.id == began.id && board.definition.ranks_like(&began.definition))
        .ok_or_else(|| StoreError::new("a board was changed while it was being exported"))?;
    boards::standings(sql, &board, period, *level, cursor, PIECE_ENTRIES)
}

fn columns(board: &Board) -> Vec<String> {
    let stats = iter::once(&board.stat).chain(board.then.iter().map(|key| &key.stat));
    let fixed = ["rank", "name", "player", "run", "arrived_at", "trust_level"];
    fixed.into_iter().chain(stats.map(String::as_str)).map(inert).collect()
}

fn cells(Entry { rank, player, run, arrived_at, level, values, .. }: Entry) -> Vec<String> {
    let texts = [&*player.name, &player.id, &run, &arrived_at.to_string(), level.name()].map(inert);
    iter::once(rank.to_string()).chain(texts).chain(values.iter().map(i64::to_string)).collect()
}

/// Where the comma is the decimal sign, a spreadsheet starts a cell at each semicolon instead, and
/// drops the quotes that follow one.
fn inert(text: &str) -> String {
    let guard = |(at, part): (usize, &str)| {
        let is_live = part.starts_with(GUARDED) || at > 0 && part.starts_with('"');
        if is_live { format!("'{part}") } else { part.into() }
    };
    text.split(';').enumerate().map(guard).collect::<Vec<_>>().join(";")
}

fn csv(rows: impl IntoIterator<Item = Vec<String>>) -> StoreResult<Bytes> {
    let mut writer = WriterBuilder::new().terminator(Terminator::CRLF).from_writer(Vec::new());
    rows.into_iter().try_for_each(|row| writer.write_record(row)).map_err(StoreError::new)?;
    writer.into_inner().map(Bytes::from).map_err(StoreError::new)
}
