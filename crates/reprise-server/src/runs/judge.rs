//! From an admitted run to a verdict on disk: the wait for a slot, the replay, one transaction.

use std::{sync::Arc, time::Instant};

use axum::http::StatusCode;
use reprise_integrity::NotWitnessed;
use reprise_protocol::Accepted;
use reprise_receipt::{PublicKey, Receipt};
use reprise_replay::{CheckedRun, Manifest, Verified};

use super::{
    Verdict, accepted,
    admission::{Admitted, Candidate, first_verdict},
    compression::compress,
    counts,
    inspection::{self, inspect},
    queries::{self, Arrival, Evidence},
    record::{self, Finding, Proved},
    slots::worker_died,
    turns::Turn,
};
use crate::{
    app::App,
    boards,
    http::{Code, Problem},
    integrity::{self, Findings},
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

enum Replayed {
    Accepted(Box<Signed>),
    Rejected { code: Code, detail: String },
}

struct Signed {
    receipt: Receipt,
    not_witnessed: Option<NotWitnessed>,
    key: PublicKey,
    evidence: Evidence,
    findings: Findings,
    fuel: u64,
}

/// Holds `memory` and `turn` until the run is settled, and counts a failure under its reason.
pub(super) async fn judge(
    app: &Arc<App>,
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
        let app = app.clone();
        move || replay(&app, &ticket, arrival, run, &timeline)
    });
    let worker = worker.inspect_err(|busy| app.metrics.reject(busy.code))?;

    // A task of its own, so that hanging up dodges neither a verdict nor a cool-off.
    let app = app.clone();
    let judged = tokio::spawn(async move {
        let settled = match worker.await.flatten() {
            Ok(replayed) => store(&app, arrival, replayed).await,
            Err(problem) => Err(note_failure(&app, &ticket, problem).await),
        };
        drop((memory, turn));
        settled.inspect_err(|problem| app.metrics.reject(problem.code))
    });
    judged.await.map_err(|_| worker_died())?
}

async fn store(app: &App, arrival: Arrival, replayed: Replayed) -> Result<Settled, Problem> {
    let fuel = if let Replayed::Accepted(signed) = &replayed { signed.fuel } else { 0 };
    let settled = app.store.write(move |sql| settle(sql, arrival, replayed)).await??;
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
            let signed = sign(app, compiled.manifest(), ticket, arrival, verified, timeline)?;
            Ok(Replayed::Accepted(Box::new(signed)))
        }
        Err(problem) if problem.code.status() == StatusCode::UNPROCESSABLE_ENTITY => {
            Ok(Replayed::Rejected { code: problem.code, detail: problem.detail.into() })
        }
        Err(problem) => Err(problem),
    }
}

/// Done by the worker, of which there are many, and not by the one thread that writes.
fn sign(
    app: &App,
    manifest: &Manifest,
    ticket: &Ticket,
    arrival: Arrival,
    verified: Verified,
    timeline: &[u8],
) -> Result<Signed, Problem> {
    let Verified { outcome, tape } = verified;
    let (allowance, subject) = app.store.read_blocking(|sql| {
        let subject = queries::subject(sql, arrival.ticket)?;
        Ok((boards::strictest_allowance(sql, &subject.game)?, subject))
    })?;
    let (paused, findings) =
        inspect(app, manifest, ticket, &subject.run, arrival, &tape, timeline)?;
    let level = arrival.lateness.level(paused.ok(), allowance);
    let not_witnessed = inspection::why_not_witnessed(paused, level);
    let proved = Proved { finished: outcome.finished, stats: outcome.stats, level, not_witnessed };
    let receipt = subject.receipt(arrival.fingerprint, arrival.at, proved);

    let signer = app.keys.receipts.newest(&app.store, app.config.clock.now())?;
    let key = &signer.key;
    let evidence = Evidence {
        key: signer.id,
        signature: key.sign(&receipt).map_err(worker_failed)?,
        compressed_tape: compress(&tape).map_err(worker_failed)?,
        paused: paused.ok(),
    };
    Ok(Signed { receipt, not_witnessed, key: key.public(), evidence, findings, fuel: outcome.fuel })
}

fn worker_failed(cause: impl ToString) -> Problem {
    Code::WorkerFailed.because(cause.to_string())
}

/// Spends the ticket and ranks the run, unless another submission won the race for it.
fn settle(
    sql: &Sql,
    arrival: Arrival,
    replayed: Replayed,
) -> StoreResult<Result<Settled, Problem>> {
    if !tickets::spend(sql, arrival.ticket)? {
        let winner = queries::held_by(sql, arrival.ticket)?;
        return Ok(first_verdict(winner, arrival.fingerprint).map(Settled::Earlier));
    }
    let verdict = match replayed {
        Replayed::Accepted(signed) => Verdict::Accepted(accept(sql, arrival, *signed)?),
        Replayed::Rejected { code, detail } => {
            let finding = Finding::Rejected { code, detail: detail.clone() };
            queries::insert(sql, arrival, &finding, None)?;
            Verdict::Rejected { code, detail }
        }
    };
    counts::add(sql, arrival.ticket, &verdict)?;
    Ok(Ok(Settled::Now(verdict)))
}

fn accept(sql: &Sql, arrival: Arrival, signed: Signed) -> StoreResult<Accepted> {
    let Signed { receipt, not_witnessed, key, evidence, findings, .. } = signed;
    let (finished, stats) = (receipt.finished, receipt.stats.clone());
    let proved = Proved { finished, stats, level: receipt.level, not_witnessed };
    let id = queries::insert(sql, arrival, &Finding::Accepted(proved), Some(&evidence))?;

    let mut run = accepted(sql, id)?;
    let offered = boards::offered(sql, &run)?;
    integrity::review(sql, &offered, &mut run, findings)?;
    let placings = boards::rank(sql, offered, &run)?;
    queries::insert_placings(sql, id, &placings)?;
    Ok(record::accepted(receipt, not_witnessed, key, &evidence.signature, placings))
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
