use std::iter;

use reprise_protocol::Placing;
use reprise_receipt::PublicKey;
use reprise_replay::Seed;

use super::{
    Fingerprint, HeldRun, Lateness, RunId, Verdict,
    record::{self, Finding, Subject},
};
use crate::{
    config::Millis,
    keys::KeyId,
    players::{Player, PlayerId},
    store::{Json, Params, Sql, StoreError, StoreResult, params},
    tickets::TicketId,
};

/// What is known of a run before its replay.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    pub ticket: TicketId,
    pub player: PlayerId,
    pub at: Millis,
    pub received_at: Millis,
    pub lateness: Lateness,
    pub fingerprint: Fingerprint,
}

/// What only an accepted run has.
pub(super) struct Evidence {
    pub key: KeyId,
    pub signature: Vec<u8>,
    pub compressed_tape: Vec<u8>,
    pub paused: Option<Millis>,
}

pub(super) struct StoredTape {
    pub ticket: TicketId,
    pub player: Player,
    pub compressed: Vec<u8>,
}

/// A run's row, for [`insert_each`].
pub(super) fn row(arrival: Arrival, finding: &Finding, evidence: Option<&Evidence>) -> Params {
    let Arrival { ticket, player, at, received_at, lateness, fingerprint } = arrival;
    let key = evidence.map(|it| it.key.0);
    let signature = evidence.map(|it| it.signature.as_slice());
    let tape = evidence.map(|it| it.compressed_tape.as_slice());
    params(&[
        &ticket.0,
        &player.0,
        &at,
        &received_at,
        &lateness.0,
        &fingerprint.frames,
        &fingerprint.sha256,
        &key,
        &signature,
        &Json(finding),
        &tape,
        &evidence.and_then(|it| it.paused),
    ])
}

pub(super) fn insert_each(sql: &Sql, rows: impl Iterator<Item = Params>) -> StoreResult<()> {
    sql.run_each(
        "INSERT INTO runs (ticket_id, player_id, arrived_at, received_at, lateness, frames, sha256,
                           key_id, signature, verdict, tape, paused)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)",
        rows,
    )
}

pub(super) fn insert_placings<'a>(
    sql: &Sql,
    placings: impl Iterator<Item = (RunId, &'a Vec<Placing>)>,
) -> StoreResult<()> {
    let query = "INSERT INTO placings (run_id, boards) VALUES ($1, $2)";
    sql.run_each(query, placings.map(|(run, boards)| params(&[&run.0, &Json(boards)])))
}

pub(super) fn subjects(
    sql: &Sql,
    tickets: impl Iterator<Item = TicketId>,
) -> StoreResult<Vec<Option<Subject>>> {
    sql.optional_each(
        "SELECT t.public_id, p.public_id, v.game, v.hash, t.seed,
                t.book IS NOT NULL, c.board, t.issued_at
         FROM tickets t
         JOIN players p ON p.id = t.player_id
         JOIN versions v ON v.id = t.version_id
         LEFT JOIN rounds c ON c.id = t.round_id
         WHERE t.id = $1",
        tickets.map(|ticket| params(&[&ticket.0])),
        |row| {
            Ok(Subject {
                run: row.take()?,
                player: row.take()?,
                game: row.take()?,
                version: row.take()?,
                seed: Seed(row.take::<i64>()?.cast_unsigned()),
                stocked: row.take()?,
                challenge: row.take()?,
                issued_at: row.take()?,
            })
        },
    )
}

pub(super) fn subject(sql: &Sql, ticket: TicketId) -> StoreResult<Subject> {
    subjects(sql, iter::once(ticket))?.pop().flatten().ok_or_else(ticket_gone)
}

pub(super) fn ticket_gone() -> StoreError {
    StoreError::new("a ticket is gone")
}

/// The run of a ticket that is known to be spent.
pub(super) fn held_by(sql: &Sql, ticket: TicketId) -> StoreResult<HeldRun> {
    let held = sql.optional(
        "SELECT r.frames, r.sha256, r.verdict, r.arrived_at, k.public_key, r.signature, p.boards
         FROM runs r
         LEFT JOIN server_keys k ON k.id = r.key_id
         LEFT JOIN placings p ON p.run_id = r.id
         WHERE r.ticket_id = $1",
        &[&ticket.0],
        |row| {
            let fingerprint = Fingerprint { frames: row.take()?, sha256: row.take()? };
            let verdict = match row.take_json()? {
                Finding::Rejected { code, detail } => Verdict::Rejected { code, detail },
                Finding::Accepted(proved) => {
                    let why = proved.not_witnessed;
                    let receipt = subject(sql, ticket)?.receipt(fingerprint, row.take()?, proved);
                    let (key, signature) = (PublicKey(row.take()?), row.take::<Vec<u8>>()?);
                    let boards = row.take_json()?;
                    Verdict::Accepted(record::accepted(receipt, why, key, &signature, boards))
                }
            };
            Ok(HeldRun { fingerprint, verdict })
        },
    );
    held?.ok_or_else(|| StoreError::new("a spent ticket has no run"))
}

/// A run is known by its ticket's public id. One that was rejected has no tape, and is not found.
pub(super) fn tape(sql: &Sql, public_id: &str) -> StoreResult<Option<StoredTape>> {
    sql.optional(
        "SELECT t.id, p.public_id, p.name, r.tape
         FROM tickets t
         JOIN runs r ON r.ticket_id = t.id
         JOIN players p ON p.id = t.player_id
         WHERE t.public_id = $1 AND r.tape IS NOT NULL",
        &[&public_id],
        |row| {
            let ticket = TicketId(row.take()?);
            Ok(StoredTape { ticket, player: Player::take(row)?, compressed: row.take()? })
        },
    )
}

pub(super) fn rejected_with_tape() -> StoreError {
    StoreError::new("a rejected run has a tape")
}
