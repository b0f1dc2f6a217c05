//! The runs that have a flag which nobody has reviewed, less those of banned players. A held run
//! always has one.

use axum::Json;
use reprise_integrity::signals::Flag;
use serde::{Deserialize, Serialize};
use strum::VariantNames;
use utoipa::{IntoParams, ToSchema};

use super::RunReport;
use crate::{
    admin::paging::Paging,
    app::AppState,
    http::{Asked, Code, CursorQuery, LimitQuery, Problem},
    operator::Operator,
    runs::{RunId, RunStatus},
    store::{Sql, StoreResult},
};

#[derive(Serialize, ToSchema)]
pub(super) struct ReviewQueue {
    runs: Vec<RunReport>,
    /// The cursor of the next page; null on the last.
    #[schema(required)]
    next: Option<String>,
    /// How many runs are in the queue, whatever the filter.
    total: u32,
    /// How many of those are held off the boards.
    held: u32,
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
pub(super) struct QueueQuery {
    /// Lists only runs of this status.
    #[param(value_type = Option<RunStatus>)]
    status: String,
    /// Lists only runs that this signal flagged.
    #[param(value_type = Option<String>)]
    signal: String,
}

struct Filter {
    status: Option<&'static str>,
    signal: Option<&'static str>,
}

impl QueueQuery {
    /// A mistyped name is refused, or it would pass for an empty queue.
    fn filter(&self) -> Result<Filter, Problem> {
        let one_of = |field: &str, given: &str, names: &[&'static str]| {
            let unknown = || format!("{field} must be one of {}", names.join(", "));
            match names.iter().copied().find(|&name| name == given) {
                None if !given.is_empty() => Err(Code::InvalidInput.because(unknown())),
                found => Ok(found),
            }
        };
        Ok(Filter {
            status: one_of("status", &self.status, RunStatus::VARIANTS)?,
            signal: one_of("signal", &self.signal, &Flag::SIGNALS)?,
        })
    }
}

/// Lists the flagged runs that wait for review, newest first.
#[utoipa::path(
    get, path = "/v1/admin/queue", security(("operator" = [])),
    params(QueueQuery, LimitQuery, CursorQuery),
    responses((status = 200, body = ReviewQueue), Problem),
)]
pub(super) async fn get_queue(
    app: AppState,
    _: Operator,
    Asked(filter): Asked<QueueQuery>,
    limit: Asked<LimitQuery>,
    cursor: Asked<CursorQuery>,
) -> Result<Json<ReviewQueue>, Problem> {
    let (filter, paging) = (filter?.filter()?, Paging::new(limit, cursor)?);
    Ok(Json(app.store.scan(move |sql| queue(sql, filter, paging)).await?))
}

/// CROSS JOIN keeps SQLite walking the open flags, and not all runs.
fn queue(sql: &Sql, filter: Filter, paging: Paging) -> StoreResult<ReviewQueue> {
    let ids = sql.all(
        "SELECT DISTINCT f.run_id FROM flags f CROSS JOIN runs r
         WHERE f.reviewed_at IS NULL AND NOT f.shelved AND f.run_id < $1 AND r.id = f.run_id
           AND r.status = coalesce($3, r.status) AND f.signal = coalesce($4, f.signal)
         ORDER BY f.run_id DESC LIMIT $2",
        &[&paging.before, &paging.ids_wanted(), &filter.status, &filter.signal],
        |row| row.take(),
    )?;
    let (runs, next) = paging.read(&ids, |id| RunReport::of(sql, RunId(id)))?;
    let total = sql.value(
        "SELECT count(DISTINCT run_id) FROM flags WHERE reviewed_at IS NULL AND NOT shelved",
        &[],
    )?;
    let held = sql.value(
        "SELECT count(*) FROM runs r WHERE r.status = 'held'
           AND EXISTS (SELECT 1 FROM flags f WHERE f.run_id = r.id AND NOT f.shelved)",
        &[],
    )?;
    Ok(ReviewQueue { runs, next, total, held })
}
