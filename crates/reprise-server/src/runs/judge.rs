//! From an admitted run to a verdict on disk: the wait for a slot, the replay, one transaction.

use std::{sync::Arc, time::Instant};

use axum::http::StatusCode;
use reprise_replay::CheckedRun;

use super::{
    Verdict,
    admission::{Admitted, Candidate},
    queries::{Arrival, ticket_gone},
    settling::{Judged, Ruling, Settled},
    signing::{Terms, TermsOf, Unsigned},
    slots::worker_died,
    turns::Turn,
};
use crate::{
    app::App,
    http::{Code, Problem},
    players::PlayerId,
    quota::Lease,
    store::StoreResult,
    tickets::{self, Ticket},
};

enum Replayed {
    Accepted(Box<Unsigned>),
    Rejected { code: Code, detail: String },
}

/// Holds `memory` and `turn` until the run is settled, and counts a failure under its reason.
pub(super) async fn judge(
    app: &Arc<App>,
    ticket_id: &str,
    admitted: Admitted,
    memory: Lease<PlayerId>,
    turn: Turn,
) -> Result<Settled, Problem> {
    let Admitted { ticket, candidate, .. } = admitted;
    let Candidate { fingerprint, arrived_at, received_at, lateness, run, timeline, .. } = candidate;
    let arrival = Arrival {
        ticket: ticket.id,
        player: ticket.player,
        at: arrived_at,
        received_at,
        lateness,
        fingerprint,
    };
    let worker = app.slots.run(ticket.player, {
        let (app, ticket_id) = (app.clone(), ticket_id.to_owned());
        move || replay(&app, &ticket, &ticket_id, arrival, run, &timeline)
    });
    let worker = worker.inspect_err(|busy| app.metrics.reject(busy.code))?;

    // A task of its own, so that hanging up dodges neither a verdict nor a cool-off.
    let app = app.clone();
    let judged = tokio::spawn(async move {
        // A run that gets no verdict does not wait for its terms.
        let replayed = async { worker.await.flatten() };
        let terms = async { Ok(app.store.lookup_batched(TermsOf(ticket.id)).await) };
        let settled = match tokio::try_join!(replayed, terms) {
            Ok((replayed, terms)) => conclude(&app, &ticket, arrival, replayed, terms).await,
            Err(problem) => Err(note_failure(&app, &ticket, problem).await),
        };
        drop((memory, turn));
        settled.inspect_err(|problem| app.metrics.reject(problem.code))
    });
    judged.await.map_err(|_| worker_died())?
}

async fn conclude(
    app: &App,
    ticket: &Ticket,
    arrival: Arrival,
    replayed: Replayed,
    terms: StoreResult<Option<Terms>>,
) -> Result<Settled, Problem> {
    let (fuel, ruling) = match replayed {
        Replayed::Accepted(run) => {
            let terms = terms?.ok_or_else(ticket_gone)?;
            (run.outcome.fuel, Ruling::Accepted(Box::new(run.sign(arrival, terms)?)))
        }
        Replayed::Rejected { code, detail } => (0, Ruling::Rejected { code, detail }),
    };
    let judged = Judged { arrival, version: ticket.version, ruling };
    let settled = app.store.write_batched(judged).await??;
    match &settled {
        Settled::Now(Verdict::Accepted(run)) => {
            app.metrics.accepted.inc();
            app.metrics.frames.observe(run.frames.into());
            app.metrics.fuel.observe(fuel as f64);
        }
        Settled::Now(Verdict::Rejected { code, detail }) => {
            app.metrics.reject(*code);
            let ticket = arrival.ticket.0;
            tracing::info!(ticket, code = code.as_str(), detail, "rejected a run");
        }
        Settled::Earlier(_) => {}
    }
    Ok(settled)
}

/// The worker's part. An error leaves the ticket unspent.
fn replay(
    app: &App,
    ticket: &Ticket,
    ticket_id: &str,
    arrival: Arrival,
    run: CheckedRun,
    timeline: &[u8],
) -> Result<Replayed, Problem> {
    let _timer = app.metrics.verification_seconds.start_timer();
    let compiled = app.catalog.game(ticket.version)?;
    // The backstop starts after any compiling, which is not the run's doing.
    let deadline = Instant::now() + app.config.backstop;
    match compiled.verify(ticket.seed, run, deadline).map_err(Problem::from) {
        Ok(verified) => {
            let manifest = compiled.manifest();
            let run = Unsigned::new(app, manifest, ticket, ticket_id, arrival, verified, timeline)?;
            Ok(Replayed::Accepted(Box::new(run)))
        }
        Err(problem) if problem.code.status() == StatusCode::UNPROCESSABLE_ENTITY => {
            Ok(Replayed::Rejected { code: problem.code, detail: problem.detail.into() })
        }
        Err(problem) => Err(problem),
    }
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
