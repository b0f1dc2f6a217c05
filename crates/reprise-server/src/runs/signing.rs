//! From a replay that succeeded to its receipt.

use std::sync::Arc;

use reprise_integrity::NotWitnessed;
use reprise_protocol::Placing;
use reprise_receipt::{PublicKey, Receipt};
use reprise_replay::{Manifest, Outcome, Verified};

use super::{
    Allowance, Verdict,
    compression::compress,
    inspection::{self, inspect},
    queries::{self, Arrival, Evidence},
    record::{self, Proved, Subject},
};
use crate::{
    app::App,
    boards,
    config::Millis,
    http::{Code, Problem},
    integrity::Findings,
    keys::Signer,
    store::{Batched, Sql, StoreResult},
    tickets::{Ticket, TicketId},
};

/// What a worker makes of a run that it has verified.
pub(super) struct Unsigned {
    pub outcome: Outcome,
    paused: Result<Millis, NotWitnessed>,
    findings: Findings,
    compressed_tape: Vec<u8>,
    signer: Arc<Signer>,
}

pub(super) struct Signed {
    pub receipt: Receipt,
    pub not_witnessed: Option<NotWitnessed>,
    pub key: PublicKey,
    pub evidence: Evidence,
    pub findings: Findings,
}

/// Asks for what a ticket's receipt needs from the store. It is read while the run is replayed.
pub(super) struct TermsOf(pub TicketId);

pub(super) struct Terms {
    subject: Subject,
    allowance: Allowance,
}

impl Batched for TermsOf {
    type Answer = Option<Terms>;

    fn answer(sql: &Sql, batch: &[Self]) -> StoreResult<Vec<Self::Answer>> {
        let subjects = queries::subjects(sql, batch.iter().map(|terms| terms.0))?;
        let games = subjects.iter().flatten().map(|subject| subject.game.clone());
        let allowances = boards::strictest_allowances(sql, games.collect())?;
        let terms =
            |subject: Subject| Some(Terms { allowance: *allowances.get(&subject.game)?, subject });
        Ok(subjects.into_iter().map(|subject| subject.and_then(terms)).collect())
    }
}

impl Unsigned {
    /// It may block.
    pub fn new(
        app: &App,
        manifest: &Manifest,
        ticket: &Ticket,
        ticket_id: &str,
        arrival: Arrival,
        Verified { outcome, tape }: Verified,
        timeline: &[u8],
    ) -> Result<Self, Problem> {
        let (paused, findings) =
            inspect(app, manifest, ticket, ticket_id, arrival, &tape, timeline)?;
        let signer = app.keys.receipts.newest(&app.store, app.config.clock.now())?;
        let compressed_tape = compress(&tape).map_err(worker_failed)?;
        Ok(Self { outcome, paused, findings, compressed_tape, signer })
    }

    pub fn sign(self, arrival: Arrival, terms: Terms) -> Result<Signed, Problem> {
        let Self { outcome, paused, findings, compressed_tape, signer } = self;
        let level = arrival.lateness.level(paused.ok(), terms.allowance);
        let not_witnessed = inspection::why_not_witnessed(paused, level);
        let proved =
            Proved { finished: outcome.finished, stats: outcome.stats, level, not_witnessed };
        let receipt = terms.subject.receipt(arrival.fingerprint, arrival.at, proved);
        let signature = signer.key.sign(&receipt).map_err(worker_failed)?;
        let evidence = Evidence { key: signer.id, signature, compressed_tape, paused: paused.ok() };
        Ok(Signed { receipt, not_witnessed, key: signer.key.public(), evidence, findings })
    }
}

impl Signed {
    pub fn verdict(&self, boards: Vec<Placing>) -> Verdict {
        let Self { receipt, not_witnessed, key, evidence, .. } = self;
        let signature = &evidence.signature;
        Verdict::Accepted(record::accepted(
            receipt.clone(),
            *not_witnessed,
            *key,
            signature,
            boards,
        ))
    }
}

fn worker_failed(cause: impl ToString) -> Problem {
    Code::WorkerFailed.because(cause.to_string())
}
