use axum::{
    Json,
    response::{IntoResponse, Response},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use reprise_replay::{ReplayFile, Seed, Stats};
use serde::Serialize;
use utoipa::ToSchema;

use super::queries::{self, StoredRun};
use crate::{
    app::AppState,
    http::{Code, Names, Problem},
    players::Player,
    store::{StoreError, StoreResult},
};

/// All that it takes to watch a run, or to prove it again with `reprise verify`.
#[derive(Serialize, ToSchema)]
pub(super) struct Replay {
    format: u32,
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
    /// Standard base64, with padding.
    tape: String,
}

/// Gives an accepted run as a replay file.
#[utoipa::path(
    get, path = "/v1/runs/{id}/replay", params(("id" = String, Path)),
    responses((status = 200, body = Replay), Problem),
)]
pub(super) async fn get_replay(
    app: AppState,
    Names(id): Names<String>,
) -> Result<Response, Problem> {
    // A tape can be megabytes, so it is unpacked and rendered off the async runtime too.
    let render = app.store.scan(move |sql| {
        let replay = queries::with_tape(sql, &id)?.map(unpack).transpose()?;
        Ok(replay.map(|replay| Json(replay).into_response()))
    });
    render.await?.ok_or_else(|| Code::RunNotFound.because("there is no accepted run with this id"))
}

fn unpack(run: StoredRun) -> StoreResult<Replay> {
    let StoredRun { game, version, player, seed, frames, verdict, compressed_tape } = run;
    let (finished, stats) = verdict.expect_accepted()?;
    let tape = super::compression::decompress(&compressed_tape).map_err(StoreError::new)?;
    let (format, seed, tape) = (ReplayFile::FORMAT, Seed(seed), BASE64_STANDARD.encode(tape));
    Ok(Replay { format, game, version, player, seed, frames, finished, stats, tape })
}
