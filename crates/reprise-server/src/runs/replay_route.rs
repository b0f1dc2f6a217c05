use axum::{
    Json,
    http::request::Parts,
    response::{IntoResponse, Response},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use reprise_protocol::{Accepted, Level};
use reprise_replay::{ReplayFile, Seed, Stats};
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    Verdict,
    compression::decompress,
    queries::{self, StoredTape},
    record::Subject,
};
use crate::{
    app::{App, AppState},
    challenges,
    http::{Code, Names, Problem},
    players::Player,
    store::{Sql, StoreError, StoreResult},
};

/// All that it takes to watch a run, or to prove it again with `reprise verify`.
#[derive(Serialize, ToSchema)]
pub(crate) struct Replay {
    format: u32,
    id: String,
    game: String,
    version: String,
    player: Player,
    /// An unsigned 64-bit decimal.
    #[schema(value_type = String)]
    seed: Seed,
    frames: u32,
    finished: bool,
    #[schema(value_type = std::collections::BTreeMap<String, i64>)]
    stats: Stats,
    /// Under the strictest of the game's boards when it arrived.
    level: Level,
    /// The server's signature over the run, as a JSON Web Signature.
    receipt: String,
    /// Standard base64, with padding.
    tape: String,
}

/// Gives an accepted run as a replay file. Until its challenge is final, that of a challenge takes
/// its player's token or the operator's.
#[utoipa::path(
    get, path = "/v1/runs/{id}/replay", params(("id" = String, Path)),
    security((), ("player" = []), ("operator" = [])),
    responses((status = 200, body = Replay), Problem),
)]
pub(super) async fn get_replay(
    app: AppState,
    Names(id): Names<String>,
    mut request: Parts,
) -> Result<Response, Problem> {
    challenges::check_viewer(&app, &mut request, &id).await?;
    replay_file(&app, id).await
}

pub(crate) async fn replay_file(app: &App, id: String) -> Result<Response, Problem> {
    // A tape can be megabytes, so it is unpacked and rendered off the async runtime too.
    let render = app.store.scan(move |sql| {
        let replay = queries::tape(sql, &id)?.map(|tape| unpack(sql, tape)).transpose()?;
        Ok(replay.map(|replay| Json(replay).into_response()))
    });
    let detail = "there is no accepted run with this id, or its tape is no longer kept";
    render.await?.ok_or_else(|| Code::RunNotFound.because(detail))
}

fn unpack(sql: &Sql, stored: StoredTape) -> StoreResult<Replay> {
    let StoredTape { ticket, player, compressed } = stored;
    let Subject { game, version, seed, .. } = queries::subject(sql, ticket)?;
    let Verdict::Accepted(run) = queries::held_by(sql, ticket)?.verdict else {
        return Err(queries::rejected_with_tape());
    };
    let Accepted { id, frames, finished, stats, level, receipt, .. } = run;
    let tape = BASE64_STANDARD.encode(decompress(&compressed).map_err(StoreError::new)?);
    Ok(Replay {
        format: ReplayFile::FORMAT,
        id,
        game,
        version,
        player,
        seed,
        frames,
        finished,
        stats,
        level,
        receipt,
        tape,
    })
}
