//! The signals that need the database, the flags, and holding a run back from the boards.

use reprise_integrity::signals::{self, AddressUse, Flag, Sketch, Thresholds, TicketUse};

use super::{copies, draws};
use crate::{
    boards::{self, StoredBoard},
    runs::{self, AcceptedRun, RunStatus},
    store::{Json, Sql, StoreResult},
};

/// What the worker made of a run alone.
pub(crate) struct Findings {
    pub flags: Vec<Flag>,
    pub sketch: Option<Sketch>,
    pub tick_rate: Option<u32>,
    pub thresholds: Thresholds,
}

/// Flags runs that are stored and not ranked yet, and holds those that one of their boards wants
/// held. No two may be one player's.
pub(crate) fn review(
    sql: &Sql,
    boards: &[StoredBoard],
    runs: &mut [AcceptedRun],
    findings: &[&Findings],
) -> StoreResult<()> {
    let addresses = draws::addresses(sql, runs)?;
    let fresh = runs.iter().zip(findings).filter(|(run, _)| run.lateness.is_fresh());
    let played = fresh.map(|(run, findings)| {
        (run, TicketUse::is_played(run.finished, run.frames, findings.tick_rate))
    });
    let mut tickets = draws::count_runs(sql, played)?;
    for ((run, findings), addresses) in runs.iter_mut().zip(findings).zip(addresses) {
        let flags = all_flags(sql, run, findings, addresses, tickets.remove(&run.player))?;
        flag(sql, boards, run, &flags)?;
    }
    Ok(())
}

fn all_flags(
    sql: &Sql,
    run: &AcceptedRun,
    findings: &Findings,
    addresses: Vec<AddressUse>,
    tickets: Option<TicketUse>,
) -> StoreResult<Vec<Flag>> {
    let Findings { flags, sketch, thresholds, .. } = findings;
    let (mut flags, mut addresses) = (flags.clone(), addresses.into_iter());
    flags.extend(addresses.find_map(|address| signals::shared_address(address, thresholds)));
    flags.extend(tickets.and_then(|tickets| signals::abandoned_tickets(tickets, thresholds)));
    if let Some(sketch) = sketch {
        flags.extend(copies::find_original(sql, run, sketch, thresholds)?);
        copies::index(sql, run.id, sketch)?;
    }
    Ok(flags)
}

fn flag(
    sql: &Sql,
    boards: &[StoredBoard],
    run: &mut AcceptedRun,
    flags: &[Flag],
) -> StoreResult<()> {
    for flag in flags {
        sql.run(
            "INSERT INTO flags (run_id, signal, evidence, flagged_at, shelved)
             VALUES ($1, $2, $3, $4, $5)",
            &[&run.id.0, &flag.signal(), &Json(flag), &run.received_at, &run.banned],
        )?;
    }
    if !flags.is_empty() && boards::would_hold(sql, boards, run)? {
        run.status = RunStatus::Held;
        runs::set_status(sql, run.id, run.status)?;
    }
    Ok(())
}
