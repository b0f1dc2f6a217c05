use std::{future::poll_fn, pin::pin, sync::Arc};

use axum::{Json, body::Body, extract::State, http::StatusCode};
use reprise_replay::{Stats, Submission};
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout_at};
use utoipa::ToSchema;

use super::{
    Verdict,
    admission::{self, Admission},
    judge::{Settled, judge},
    queries,
};
use crate::{
    app::{App, AppState},
    http::{Code, Names, Problem, parse_object, read_body},
    players::PlayerId,
    quota::Lease,
    tickets,
};

/// A body this small is covered by the bound on connections, so that large uploads cannot crowd
/// out ordinary runs.
const UNCOUNTED_BODY_BYTES: usize = 16 << 10;

#[derive(Deserialize, ToSchema)]
pub(super) struct RunRequest {
    frames: u64,
    /// Standard base64, with padding.
    tape: String,
    /// The lower-case hex digest of the tape's bytes.
    sha256: String,
    /// Some or all stats as the client saw them. They are compared, never ranked.
    #[schema(value_type = Option<std::collections::BTreeMap<String, i64>>)]
    claimed: Option<Stats>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Run {
    id: String,
    frames: u64,
    /// False if the player quit before the game was over.
    finished: bool,
    #[schema(value_type = std::collections::BTreeMap<String, i64>)]
    stats: Stats,
}

/// Submits a ticket's run. Sending it again is always safe, and gives the same answer.
#[utoipa::path(
    put, path = "/v1/tickets/{id}/run", params(("id" = String, Path)),
    security(("player" = [])), request_body = RunRequest,
    responses(
        (status = 201, body = Run, description = "The run is verified, ranked and on disk."),
        (status = 200, body = Run, description = "The ticket already held this run."),
        Problem,
    ),
)]
pub(super) async fn submit_run(
    State(app): AppState,
    player: PlayerId,
    Names(id): Names<String>,
    body: Body,
) -> Result<(StatusCode, Json<Run>), Problem> {
    let (frames, settled) = submit(&app, player, &id, body).await?;
    let (status, verdict) = match settled {
        Settled::Now(verdict) => (StatusCode::CREATED, verdict),
        Settled::Earlier(verdict) => (StatusCode::OK, verdict),
    };
    match verdict {
        Verdict::Accepted { finished, stats } => {
            Ok((status, Json(Run { id, frames, finished, stats })))
        }
        Verdict::Rejected { code, detail } => Err(code.because(detail)),
    }
}

async fn submit(
    app: &Arc<App>,
    player: PlayerId,
    id: &str,
    body: Body,
) -> Result<(u64, Settled), Problem> {
    let count = |problem: &Problem| app.metrics.reject(problem.code);
    let read_ticket = async || {
        let now = app.config.clock.now();
        let ticket = app.store.lookup(|sql| tickets::find(sql, id)).await?;
        admission::own_ticket(ticket, player).map(|ticket| (ticket, now))
    };
    // Timed before the body is read, so that sending slowly buys a run no time.
    let (mut ticket, arrived_at) = read_ticket().await?;
    let manifest = app.catalog.manifest(ticket.version).await?;

    let mut memory = app.body_bytes.lease(player);
    let limit = admission::body_limit(&manifest);
    let (submission, mut waited) = noting_waits(receive(app, body, limit, &mut memory)).await;
    let submission = submission.inspect_err(count)?;
    let frames = submission.frames;
    let mut candidate =
        admission::well_formed(&manifest, submission, arrived_at).inspect_err(count)?;

    let (mut read_at, mut deadline) = (arrived_at, None);
    loop {
        if waited {
            (ticket, read_at) = read_ticket().await?;
        }
        let held = app.store.lookup(move |sql| queries::held_by(sql, ticket.id));
        let held = if ticket.spent { Some(held.await?) } else { None };
        let admitted =
            match admission::check(ticket, held, read_at, candidate).inspect_err(count)? {
                Admission::Repeat(verdict) => return Ok((frames, Settled::Earlier(verdict))),
                Admission::Admitted(admitted) => admitted,
            };
        let earlier_run = match app.turns.take(ticket.id) {
            Ok(turn) => return Ok((frames, judge(app, admitted, memory, turn).await?)),
            Err(earlier_run) => earlier_run,
        };
        let _place = app.slots.place(player).inspect_err(count)?;
        let deadline = *deadline.get_or_insert_with(|| Instant::now() + app.config.slot_wait);
        let busy = |_| Code::Busy.because("an earlier run for this ticket is still being judged");
        timeout_at(deadline, earlier_run).await.map_err(busy).inspect_err(count)?;
        (candidate, waited) = (admitted.candidate, true);
    }
}

/// Also says whether `work` had to wait, which leaves what was read before it out of date.
async fn noting_waits<T>(work: impl Future<Output = T>) -> (T, bool) {
    let (mut work, mut polls) = (pin!(work), 0u64);
    let done = poll_fn(|context| {
        polls += 1;
        work.as_mut().poll(context)
    });
    (done.await, polls > 1)
}

async fn receive(
    app: &App,
    body: Body,
    limit: u64,
    memory: &mut Lease<PlayerId>,
) -> Result<Submission, Problem> {
    let mut uncounted = UNCOUNTED_BODY_BYTES;
    let make_room = |bytes: usize| {
        let counted = bytes.saturating_sub(uncounted);
        uncounted = uncounted.saturating_sub(bytes);
        let fits = counted == 0 || memory.grow(counted as u64);
        fits.then_some(()).ok_or_else(|| Code::Busy.because("too many large runs are arriving"))
    };
    let json = read_body(body, limit, app.config.read_timeout, make_room).await?;
    let RunRequest { frames, tape, sha256, claimed } = parse_object(&json)?;
    Ok(Submission { frames, tape, sha256: Some(parse_digest(&sha256)?), claimed })
}

fn parse_digest(text: &str) -> Result<[u8; 32], Problem> {
    let mut digest = [0; 32];
    if text.contains(char::is_uppercase) || hex::decode_to_slice(text, &mut digest).is_err() {
        return Err(Code::InvalidInput.because("sha256 must be 64 lower-case hex digits"));
    }
    Ok(digest)
}
