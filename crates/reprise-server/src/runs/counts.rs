//! How each version's runs were judged. A version that is out of step with itself shows here.

use serde::Serialize;
use utoipa::ToSchema;

use super::Verdict;
use crate::{
    http::Code,
    store::{Sql, StoreResult},
    tickets::TicketId,
};

/// The runs that a version has been sent, those of deleted players too.
#[derive(Default, Serialize, ToSchema)]
pub(crate) struct VerdictCounts {
    accepted: u64,
    /// Rejected as `result_mismatch` or `frames_after_end`: the device and the replay disagree.
    mismatched: u64,
    /// Rejected as `trapped` or `out_of_fuel`.
    failed: u64,
}

pub(super) fn add(sql: &Sql, ticket: TicketId, verdict: &Verdict) -> StoreResult<()> {
    let [accepted, mismatched, failed]: [i64; 3] = match verdict {
        Verdict::Accepted(_) => [1, 0, 0],
        Verdict::Rejected { code: Code::ResultMismatch | Code::FramesAfterEnd, .. } => [0, 1, 0],
        Verdict::Rejected { .. } => [0, 0, 1],
    };
    let query = "INSERT INTO verdict_counts (version_id, accepted, mismatched, failed)
                 SELECT version_id, $2, $3, $4 FROM tickets WHERE id = $1
                 ON CONFLICT (version_id) DO UPDATE SET
                     accepted = verdict_counts.accepted + excluded.accepted,
                     mismatched = verdict_counts.mismatched + excluded.mismatched,
                     failed = verdict_counts.failed + excluded.failed";
    sql.run(query, &[&ticket.0, &accepted, &mismatched, &failed])
}

pub(crate) fn verdict_counts(sql: &Sql, game: &str, version: &str) -> StoreResult<VerdictCounts> {
    let counts = sql.optional(
        "SELECT c.accepted, c.mismatched, c.failed
         FROM versions v JOIN verdict_counts c ON c.version_id = v.id
         WHERE v.game = $1 AND v.hash = $2",
        &[&game, &version],
        |row| {
            let mut count = || row.take().map(i64::cast_unsigned);
            Ok(VerdictCounts { accepted: count()?, mismatched: count()?, failed: count()? })
        },
    );
    Ok(counts?.unwrap_or_default())
}
