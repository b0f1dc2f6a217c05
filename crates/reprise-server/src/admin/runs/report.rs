use jiff::Timestamp;
use reprise_protocol::{Level, Placing};
use reprise_replay::Stats;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    config::instant,
    http::Code,
    players::Player,
    runs::{Finding, Proved, RunId, RunStatus},
    store::{Row, Sql, StoreError, StoreResult},
};

/// A stored run, less its tape.
#[derive(Serialize, ToSchema)]
pub(in crate::admin) struct RunReport {
    id: String,
    game: String,
    version: String,
    /// The board whose shared seed it was played on.
    #[schema(required)]
    challenge: Option<String>,
    player: Player,
    /// Whether its player is.
    banned: bool,
    /// When its ticket was, which decides its period.
    #[schema(value_type = String, format = DateTime)]
    issued_at: Timestamp,
    #[schema(value_type = String, format = DateTime)]
    arrived_at: Timestamp,
    frames: u32,
    /// Null if it was rejected.
    #[schema(required)]
    accepted: Option<RunResult>,
    /// Null if it was accepted.
    #[schema(required)]
    rejected: Option<RunRejection>,
    flags: Vec<FlagReport>,
}

#[derive(Serialize, ToSchema)]
struct RunResult {
    status: RunStatus,
    finished: bool,
    #[schema(value_type = std::collections::BTreeMap<String, i64>)]
    stats: Stats,
    level: Level,
    /// What each board made of it, when it arrived.
    boards: Vec<Placing>,
}

#[derive(Serialize, ToSchema)]
struct RunRejection {
    /// As in the answer to its submission, such as `result_mismatch`.
    #[schema(value_type = String)]
    code: Code,
    detail: String,
}

#[derive(Serialize, ToSchema)]
struct FlagReport {
    /// Such as `copied_tape`.
    signal: String,
    /// What the signal measured. Its fields depend on the signal.
    #[schema(value_type = std::collections::BTreeMap<String, serde_json::Value>)]
    evidence: serde_json::Value,
    /// Null until a ruling on its run.
    #[schema(required, value_type = Option<String>, format = DateTime)]
    reviewed_at: Option<Timestamp>,
}

impl RunReport {
    pub fn of(sql: &Sql, run: RunId) -> StoreResult<Self> {
        let report = sql.optional(
            "SELECT t.public_id, v.game, v.hash, c.board, p.public_id, p.name,
                    p.banned_at IS NOT NULL, t.issued_at, r.arrived_at, r.frames,
                    r.verdict, r.status, b.boards
             FROM runs r
             JOIN tickets t ON t.id = r.ticket_id
             JOIN versions v ON v.id = t.version_id
             JOIN players p ON p.id = r.player_id
             LEFT JOIN rounds c ON c.id = t.round_id
             LEFT JOIN placings b ON b.run_id = r.id
             WHERE r.id = $1",
            &[&run.0],
            |row| Self::take(row, flags(sql, run)?),
        );
        report?.ok_or_else(|| StoreError::new("a run is gone"))
    }

    fn take(row: &mut Row, flags: Vec<FlagReport>) -> StoreResult<Self> {
        let mut report = Self {
            id: row.take()?,
            game: row.take()?,
            version: row.take()?,
            challenge: row.take()?,
            player: Player::take(row)?,
            banned: row.take()?,
            issued_at: instant(row.take()?),
            arrived_at: instant(row.take()?),
            frames: row.take()?,
            accepted: None,
            rejected: None,
            flags,
        };
        match row.take_json()? {
            Finding::Accepted(Proved { finished, stats, level, .. }) => {
                let status = row.take::<String>()?.parse().map_err(StoreError::new)?;
                let boards = row.take_json()?;
                report.accepted = Some(RunResult { status, finished, stats, level, boards });
            }
            Finding::Rejected { code, detail } => {
                report.rejected = Some(RunRejection { code, detail });
            }
        }
        Ok(report)
    }
}

fn flags(sql: &Sql, run: RunId) -> StoreResult<Vec<FlagReport>> {
    let query = "SELECT signal, evidence, reviewed_at FROM flags WHERE run_id = $1 ORDER BY signal";
    sql.all(query, &[&run.0], |row| {
        let (signal, evidence) = (row.take()?, row.take_json()?);
        Ok(FlagReport { signal, evidence, reviewed_at: row.take::<Option<_>>()?.map(instant) })
    })
}
