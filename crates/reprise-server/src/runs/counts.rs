//! How each version's runs were judged. A version that is out of step with itself shows here.

use serde::Serialize;
use utoipa::ToSchema;

use super::Verdict;
use crate::{
    games::VersionId,
    http::Code,
    store::{Sql, StoreResult},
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

pub(super) fn add(sql: &Sql, version: VersionId, verdicts: &[Verdict]) -> StoreResult<()> {
    let [mut accepted, mut mismatched, mut failed] = [0_i64; 3];
    for verdict in verdicts {
        *match verdict {
            Verdict::Accepted(_) => &mut accepted,
            Verdict::Rejected { code: Code::ResultMismatch | Code::FramesAfterEnd, .. } => {
                &mut mismatched
            }
            Verdict::Rejected { .. } => &mut failed,
        } += 1;
    }
    let query = "INSERT INTO verdict_counts (version_id, accepted, mismatched, failed)
                 VALUES ($1, $2, $3, $4)
                 ON CONFLICT (version_id) DO UPDATE SET
                     accepted = verdict_counts.accepted + excluded.accepted,
                     mismatched = verdict_counts.mismatched + excluded.mismatched,
                     failed = verdict_counts.failed + excluded.failed";
    sql.run(query, &[&version.0, &accepted, &mismatched, &failed])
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
