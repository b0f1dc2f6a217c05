use super::{AcceptedRun, Fingerprint, HeldRun, RunId, Verdict};
use crate::{
    config::Millis,
    players::{Player, PlayerId},
    store::{Json, Sql, StoreError, StoreResult},
    tickets::TicketId,
};

pub(super) struct NewRun {
    pub ticket: TicketId,
    pub arrived_at: Millis,
    pub fingerprint: Fingerprint,
    pub verdict: Verdict,
    pub compressed_tape: Option<Vec<u8>>,
}

pub(super) struct StoredRun {
    pub game: String,
    pub version: String,
    pub player: Player,
    pub seed: u64,
    pub frames: u32,
    pub verdict: Verdict,
    pub compressed_tape: Vec<u8>,
}

pub(super) fn insert_unless_spent(sql: &Sql, run: &NewRun) -> StoreResult<Option<RunId>> {
    let NewRun { ticket, arrived_at, fingerprint, verdict, compressed_tape } = run;
    let Fingerprint { frames, sha256 } = fingerprint;
    sql.optional(
        "INSERT INTO runs (ticket_id, arrived_at, frames, sha256, verdict, tape)
         VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (ticket_id) DO NOTHING RETURNING id",
        &[&ticket.0, arrived_at, frames, sha256, &Json(verdict), compressed_tape],
        |row| row.take().map(RunId),
    )
}

/// The run of a ticket that is known to be spent.
pub(super) fn held_by(sql: &Sql, ticket: TicketId) -> StoreResult<HeldRun> {
    let query = "SELECT frames, sha256, verdict FROM runs WHERE ticket_id = $1";
    let held = sql.optional(query, &[&ticket.0], |row| {
        let fingerprint = Fingerprint { frames: row.take()?, sha256: row.take()? };
        Ok(HeldRun { fingerprint, verdict: row.take_json()? })
    });
    held?.ok_or_else(|| StoreError::new("a spent ticket has no run"))
}

/// A run is known by its ticket's public id. One that was rejected has no tape, and is not found.
pub(super) fn with_tape(sql: &Sql, public_id: &str) -> StoreResult<Option<StoredRun>> {
    sql.optional(
        "SELECT v.game, v.hash, p.public_id, p.name, t.seed, r.frames, r.verdict, r.tape
         FROM tickets t
         JOIN runs r ON r.ticket_id = t.id
         JOIN versions v ON v.id = t.version_id
         JOIN players p ON p.id = t.player_id
         WHERE t.public_id = $1 AND r.tape IS NOT NULL",
        &[&public_id],
        |row| {
            Ok(StoredRun {
                game: row.take()?,
                version: row.take()?,
                player: Player::take(row)?,
                seed: row.take::<i64>()?.cast_unsigned(),
                frames: row.take()?,
                verdict: row.take_json()?,
                compressed_tape: row.take()?,
            })
        },
    )
}

/// The next few accepted runs of a game, in the order of their ids.
pub(crate) fn accepted_after(sql: &Sql, game: &str, after: RunId) -> StoreResult<Vec<AcceptedRun>> {
    // CROSS JOIN keeps SQLite walking `runs` in order, where it would sort them all for each page.
    sql.all(
        "SELECT r.id, t.player_id, r.arrived_at, r.verdict
         FROM runs r CROSS JOIN tickets t CROSS JOIN versions v
         WHERE t.id = r.ticket_id AND v.id = t.version_id
           AND v.game = $1 AND r.id > $2 AND r.tape IS NOT NULL
         ORDER BY r.id LIMIT 1000",
        &[&game, &after.0],
        |row| {
            let (id, player, arrived_at) = (RunId(row.take()?), PlayerId(row.take()?), row.take()?);
            let (finished, stats) = row.take_json::<Verdict>()?.expect_accepted()?;
            Ok(AcceptedRun { id, player, arrived_at, finished, stats })
        },
    )
}
