//! From an admitted run to a verdict on disk: the wait for a slot, the replay, one transaction.

use std::{sync::Arc, time::Instant};

use axum::http::StatusCode;
use reprise_replay::{CheckedRun, Verified};

use super::{
    AcceptedRun, Fingerprint, Verdict,
    admission::{Admitted, Candidate, first_verdict},
    queries::{self, NewRun},
    slots::worker_died,
    turns::Turn,
};
use crate::{
    app::App,
    boards,
    config::Millis,
    http::{Code, Problem},
    players::PlayerId,
    quota::Lease,
    store::{Sql, StoreResult},
    tickets::{self, Ticket},
};

/// A verdict that is on disk.
pub(super) enum Settled {
    Now(Verdict),
    Earlier(Verdict),
}

struct Replayed {
    game: String,
    verdict: Verdict,
    fuel: u64,
    compressed_tape: Option<Vec<u8>>,
}

/// Holds `memory` and `turn` until the run is settled, and counts a failure under its reason.
pub(super) async fn judge(
    app: &Arc<App>,
    admitted: Admitted,
    memory: Lease<PlayerId>,
    turn: Turn,
) -> Result<Settled, Problem> {
    let Admitted { ticket, candidate: Candidate { fingerprint, arrived_at, run, .. }, .. } =
        admitted;
    let worker = app.slots.run(ticket.player, {
        let app = app.clone();
        move || replay(&app, &ticket, run)
    });
    let worker = worker.inspect_err(|busy| app.metrics.reject(busy.code))?;

    // A task of its own, so that hanging up dodges neither a verdict nor a cool-off.
    let app = app.clone();
    let judged = tokio::spawn(async move {
        let settled = match worker.await.flatten() {
            Ok(replayed) => record(&app, ticket, fingerprint, arrived_at, replayed).await,
            Err(problem) => Err(note_failure(&app, &ticket, problem).await),
        };
        drop((memory, turn));
        settled.inspect_err(|problem| app.metrics.reject(problem.code))
    });
    judged.await.map_err(|_| worker_died())?
}

async fn record(
    app: &App,
    ticket: Ticket,
    fingerprint: Fingerprint,
    arrived_at: Millis,
    Replayed { game, verdict, fuel, compressed_tape }: Replayed,
) -> Result<Settled, Problem> {
    let new = NewRun { ticket: ticket.id, arrived_at, fingerprint, verdict, compressed_tape };
    let settled = app.store.write(move |sql| settle(sql, &game, &ticket, new)).await??;
    match &settled {
        Settled::Now(Verdict::Accepted { .. }) => {
            app.metrics.accepted.inc();
            app.metrics.frames.observe(fingerprint.frames.into());
            app.metrics.fuel.observe(fuel as f64);
        }
        Settled::Now(Verdict::Rejected { code, detail }) => {
            app.metrics.reject(*code);
            tracing::info!(ticket = ticket.id.0, code = code.as_str(), detail, "rejected a run");
        }
        Settled::Earlier(_) => {}
    }
    Ok(settled)
}

/// The worker's part. An error leaves the ticket unspent.
fn replay(app: &App, ticket: &Ticket, run: CheckedRun) -> Result<Replayed, Problem> {
    let _timer = app.metrics.verification_seconds.start_timer();
    let compiled = app.catalog.game(ticket.version)?;
    let game = compiled.manifest().name.clone();
    // The backstop starts after any compiling, which is not the run's doing.
    let deadline = Instant::now() + app.config.backstop;
    match compiled.verify(ticket.seed, run, deadline).map_err(Problem::from) {
        Ok(Verified { outcome, tape }) => {
            let compressed = super::compression::compress(&tape)
                .map_err(|error| Code::WorkerFailed.because(error.to_string()))?;
            let verdict = Verdict::Accepted { finished: outcome.finished, stats: outcome.stats };
            Ok(Replayed { game, verdict, fuel: outcome.fuel, compressed_tape: Some(compressed) })
        }
        Err(problem) if problem.code.status() == StatusCode::UNPROCESSABLE_ENTITY => {
            let verdict = Verdict::Rejected { code: problem.code, detail: problem.detail.into() };
            Ok(Replayed { game, verdict, fuel: 0, compressed_tape: None })
        }
        Err(problem) => Err(problem),
    }
}

/// Spends the ticket and ranks the run, unless another submission won the race for it.
fn settle(
    sql: &Sql,
    game: &str,
    ticket: &Ticket,
    run: NewRun,
) -> StoreResult<Result<Settled, Problem>> {
    let Some(id) = queries::insert_unless_spent(sql, &run)? else {
        let winner = queries::held_by(sql, ticket.id)?;
        return Ok(first_verdict(winner, run.fingerprint).map(Settled::Earlier));
    };
    if let Verdict::Accepted { finished, stats } = run.verdict.clone() {
        let (player, arrived_at) = (ticket.player, run.arrived_at);
        boards::rank(sql, game, &AcceptedRun { id, player, arrived_at, finished, stats })?;
    }
    Ok(Ok(Settled::Now(run.verdict)))
}

/// Tells the operator of a failure that is the server's, and rests a ticket that timed out.
async fn note_failure(app: &App, ticket: &Ticket, problem: Problem) -> Problem {
    let (id, version) = (ticket.id, ticket.version.0);
    match problem.code {
        Code::WorkerFailed => {
            tracing::error!(ticket = id.0, version, detail = &*problem.detail, "a worker failed");
        }
        Code::TimedOut => {
            let rest = ticket.next_cool_off();
            tracing::warn!(
                ticket = id.0,
                version,
                cool_off_secs = rest.as_secs(),
                "a replay passed the backstop: the server is overloaded, or the game's \
                 fuel_per_run is too high for it"
            );
            let until = app.config.clock.now() + rest.as_millis() as i64;
            if let Err(error) = app.store.write(move |sql| tickets::cool_off(sql, id, until)).await
            {
                return error.into();
            }
        }
        _ => {}
    }
    problem
}
