//! Accepted runs as boards see them. A new run is read back like any other, so that a board
//! decides alike when the run arrives and whenever it looks again.

use std::ops::Range;

use reprise_protocol::Level;
use reprise_replay::{Stats, manifest::Board};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    Allowance, Lateness, RunId,
    queries::rejected_with_tape,
    record::{Finding, Proved},
};
use crate::{
    boards::Season,
    challenges::RoundName,
    config::Millis,
    players::PlayerId,
    store::{Row, Sql, StoreError, StoreResult, params},
    tickets::TicketId,
};

/// Whether boards may show a run.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    ToSchema,
    strum::IntoStaticStr,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum RunStatus {
    Ranked,
    /// It waits for review.
    Held,
    Hidden,
}

pub(crate) struct AcceptedRun {
    pub id: RunId,
    pub public_id: String,
    pub game: String,
    pub player: PlayerId,
    pub banned: bool,
    pub status: RunStatus,
    /// When its ticket was.
    pub issued_at: Millis,
    pub arrived_at: Millis,
    /// When its last byte came.
    pub received_at: Millis,
    pub lateness: Lateness,
    /// The pause budget that it needs to be `witnessed`, if any would do.
    pub paused: Option<Millis>,
    pub frames: u32,
    /// Its version's.
    pub season: Season,
    pub finished: bool,
    pub stats: Stats,
    pub round: Option<RoundName>,
}

/// CROSS JOIN keeps SQLite walking `runs` in order, where it might sort them all.
macro_rules! accepted_runs_where {
    ($rest:literal) => {
        concat!(
            "SELECT r.verdict, c.board, c.period,
                    r.id, t.public_id, v.game, r.player_id, p.banned_at IS NOT NULL,
                    r.status, t.issued_at, r.arrived_at, r.received_at, r.lateness, r.paused,
                    r.frames, v.season
             FROM runs r CROSS JOIN tickets t CROSS JOIN versions v CROSS JOIN players p
             LEFT JOIN rounds c ON c.id = t.round_id
             WHERE t.id = r.ticket_id AND v.id = t.version_id AND p.id = r.player_id
               AND r.tape IS NOT NULL AND ",
            $rest
        )
    };
}

impl AcceptedRun {
    pub fn level_on(&self, board: &Board) -> Level {
        let (late_secs, paused_secs) = (board.allowance_secs, board.pause_budget_secs);
        self.lateness.level(self.paused, Allowance { late_secs, paused_secs })
    }

    fn take(row: &mut Row) -> StoreResult<Self> {
        let Finding::Accepted(Proved { finished, stats, .. }) = row.take_json()? else {
            return Err(rejected_with_tape());
        };
        Ok(Self {
            round: RoundName::take(row)?,
            id: RunId(row.take()?),
            public_id: row.take()?,
            game: row.take()?,
            player: PlayerId(row.take()?),
            banned: row.take()?,
            status: row.take::<String>()?.parse().map_err(StoreError::new)?,
            issued_at: row.take()?,
            arrived_at: row.take()?,
            received_at: row.take()?,
            lateness: Lateness(row.take()?),
            paused: row.take()?,
            frames: row.take()?,
            season: Season(row.take()?),
            finished,
            stats,
        })
    }
}

/// A run that is known to be accepted.
pub(crate) fn accepted(sql: &Sql, id: RunId) -> StoreResult<AcceptedRun> {
    let run = sql.optional(accepted_runs_where!("r.id = $1"), &[&id.0], AcceptedRun::take)?;
    run.ok_or_else(gone)
}

/// The runs of tickets that are known to hold an accepted one.
pub(super) fn accepted_on_each(sql: &Sql, tickets: &[TicketId]) -> StoreResult<Vec<AcceptedRun>> {
    let each = tickets.iter().map(|ticket| params(&[&ticket.0]));
    let runs =
        sql.optional_each(accepted_runs_where!("r.ticket_id = $1"), each, AcceptedRun::take)?;
    runs.into_iter().map(|run| run.ok_or_else(gone)).collect()
}

fn gone() -> StoreError {
    StoreError::new("an accepted run is gone")
}

pub(crate) fn accepted_within(
    sql: &Sql,
    game: &str,
    ids: Range<RunId>,
) -> StoreResult<Vec<AcceptedRun>> {
    let query = accepted_runs_where!("v.game = $1 AND r.id >= $2 AND r.id < $3");
    sql.all(query, &[&game, &ids.start.0, &ids.end.0], AcceptedRun::take)
}

/// A game's runs that wait for review, on tickets from a stretch of time.
pub(crate) fn held_within(
    sql: &Sql,
    game: &str,
    issued: Range<Millis>,
) -> StoreResult<Vec<AcceptedRun>> {
    let query = accepted_runs_where!(
        "r.status = 'held' AND v.game = $1 AND t.issued_at >= $2 AND t.issued_at < $3 LIMIT 10000"
    );
    sql.all(query, &[&game, &issued.start, &issued.end], AcceptedRun::take)
}

/// The next few of a player's runs in any game, newest first.
pub(crate) fn accepted_of_player(
    sql: &Sql,
    player: PlayerId,
    before: RunId,
) -> StoreResult<Vec<AcceptedRun>> {
    let query = accepted_runs_where!("r.player_id = $1 AND r.id < $2 ORDER BY r.id DESC LIMIT 250");
    sql.all(query, &[&player.0, &before.0], AcceptedRun::take)
}

/// Above the id of every stored run, and not above that of any run to come.
pub(crate) fn next_id(sql: &Sql) -> StoreResult<RunId> {
    sql.value("SELECT coalesce(max(id), 0) + 1 FROM runs", &[]).map(RunId)
}

/// Boards that have the run follow only with `boards::reconsider`.
pub(crate) fn set_status(sql: &Sql, id: RunId, status: RunStatus) -> StoreResult<()> {
    let status: &str = status.into();
    sql.run("UPDATE runs SET status = $2 WHERE id = $1", &[&id.0, &status])
}
