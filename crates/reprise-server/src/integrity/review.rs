//! The signals that need the database, the flags, and holding a run back from the boards.

use reprise_integrity::signals::{self, Flag, Sketch, Thresholds, TicketUse};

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

/// Flags a run that is stored and not ranked yet, and holds it if one of its boards wants that.
pub(crate) fn review(
    sql: &Sql,
    boards: &[StoredBoard],
    run: &mut AcceptedRun,
    findings: Findings,
) -> StoreResult<()> {
    let flags = all_flags(sql, run, findings)?;
    for flag in &flags {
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

fn all_flags(sql: &Sql, run: &AcceptedRun, findings: Findings) -> StoreResult<Vec<Flag>> {
    let Findings { mut flags, sketch, tick_rate, thresholds } = findings;
    let mut addresses = draws::addresses(sql, run)?.into_iter();
    flags.extend(addresses.find_map(|address| signals::shared_address(address, &thresholds)));
    if run.lateness.is_fresh() {
        let is_played = TicketUse::is_played(run.finished, run.frames, tick_rate);
        let tickets = draws::count_run(sql, run, is_played)?;
        flags.extend(tickets.and_then(|tickets| signals::abandoned_tickets(tickets, &thresholds)));
    }
    if let Some(sketch) = sketch {
        flags.extend(copies::find_original(sql, run, &sketch, &thresholds)?);
        copies::index(sql, run.id, &sketch)?;
    }
    Ok(flags)
}
