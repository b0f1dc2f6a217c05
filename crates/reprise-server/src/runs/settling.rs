//! The transaction that spends tickets and ranks their runs.

use reprise_protocol::Placing;
use reprise_receipt::Receipt;

use super::{
    Verdict,
    accepted::accepted_on_each,
    admission::first_verdict,
    counts,
    queries::{self, Arrival},
    record::{Finding, Proved},
    signing::Signed,
};
use crate::{
    boards,
    games::VersionId,
    http::{Code, Problem},
    integrity,
    store::{Batched, Sql, StoreError, StoreResult},
    tickets,
};

/// A run whose replay has a result that spends its ticket.
pub(super) struct Judged {
    pub arrival: Arrival,
    pub version: VersionId,
    pub ruling: Ruling,
}

pub(super) enum Ruling {
    Accepted(Box<Signed>),
    Rejected { code: Code, detail: String },
}

/// A verdict that is on disk.
pub(super) enum Settled {
    Now(Verdict),
    Earlier(Verdict),
}

impl Batched for Judged {
    type Answer = Result<Settled, Problem>;

    /// A run is stored unless another submission won the race for its ticket.
    fn answer(sql: &Sql, batch: &[Self]) -> StoreResult<Vec<Self::Answer>> {
        let won = tickets::spend_each(sql, batch.iter().map(|run| run.arrival.ticket))?;
        let winners = batch.iter().zip(&won).filter_map(|(run, won)| won.then_some(run));
        let mut verdicts = store(sql, &winners.collect::<Vec<_>>())?.into_iter();
        let settled = |(run, won): (&Self, bool)| {
            if won {
                return Ok(Ok(Settled::Now(verdicts.next().ok_or_else(left_out)?)));
            }
            let winner = queries::held_by(sql, run.arrival.ticket)?;
            Ok(first_verdict(winner, run.arrival.fingerprint).map(Settled::Earlier))
        };
        batch.iter().zip(won).map(settled).collect()
    }

    /// So a batch has one set of boards, and no two of its runs change the same row of a player's.
    fn goes_with(&self, other: &Self) -> bool {
        self.version == other.version && self.arrival.player != other.arrival.player
    }
}

fn store(sql: &Sql, runs: &[&Judged]) -> StoreResult<Vec<Verdict>> {
    let Some(first) = runs.first() else { return Ok(Vec::new()) };
    let row = |run: &&Judged| {
        queries::row(run.arrival, &run.ruling.finding(), run.signed().map(|it| &it.evidence))
    };
    queries::insert_each(sql, runs.iter().map(row))?;
    let mut placings = place(sql, runs)?.into_iter();
    let verdict = |run: &&Judged| match &run.ruling {
        Ruling::Accepted(signed) => Ok(signed.verdict(placings.next().ok_or_else(left_out)?)),
        Ruling::Rejected { code, detail } => {
            Ok(Verdict::Rejected { code: *code, detail: detail.clone() })
        }
    };
    let verdicts = runs.iter().map(verdict).collect::<StoreResult<Vec<_>>>()?;
    counts::add(sql, first.version, &verdicts)?;
    Ok(verdicts)
}

/// Reviews and ranks those that were accepted.
fn place(sql: &Sql, runs: &[&Judged]) -> StoreResult<Vec<Vec<Placing>>> {
    let signed = runs.iter().filter_map(|run| Some((run.arrival.ticket, &run.signed()?.findings)));
    let (tickets, findings): (Vec<_>, Vec<_>) = signed.unzip();
    let mut runs = accepted_on_each(sql, &tickets)?;
    let Some(first) = runs.first() else { return Ok(Vec::new()) };
    let offered = boards::offered(sql, first)?;
    integrity::review(sql, &offered, &mut runs, &findings)?;
    let placings = boards::rank(sql, &offered, &runs)?;
    queries::insert_placings(sql, runs.iter().map(|run| run.id).zip(&placings))?;
    Ok(placings)
}

fn left_out() -> StoreError {
    StoreError::new("a run was left out of its batch")
}

impl Judged {
    fn signed(&self) -> Option<&Signed> {
        if let Ruling::Accepted(signed) = &self.ruling { Some(signed) } else { None }
    }
}

impl Ruling {
    fn finding(&self) -> Finding {
        match self {
            Self::Accepted(signed) => {
                let Receipt { finished, level, ref stats, .. } = signed.receipt;
                let (stats, not_witnessed) = (stats.clone(), signed.not_witnessed);
                Finding::Accepted(Proved { finished, stats, level, not_witnessed })
            }
            Self::Rejected { code, detail } => {
                Finding::Rejected { code: *code, detail: detail.clone() }
            }
        }
    }
}
