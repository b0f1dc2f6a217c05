//! The runs that have a flag which nobody has reviewed. A held run always has one, unless its
//! player is banned.

use axum::Json;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::RunReport;
use crate::{
    admin::paging::Paging,
    app::AppState,
    http::{Asked, CursorQuery, LimitQuery, Problem},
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

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct QueueQuery {
    /// Lists only runs of this status.
    status: Option<RunStatus>,
    /// Lists only runs that this signal flagged.
    signal: Option<String>,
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
    let (filter, paging) = (filter?, Paging::new(limit, cursor)?);
    Ok(Json(app.store.scan(move |sql| queue(sql, filter, paging)).await?))
}

/// CROSS JOIN keeps SQLite walking the open flags, and not all runs.
fn queue(sql: &Sql, filter: QueueQuery, paging: Paging) -> StoreResult<ReviewQueue> {
    let status: Option<&str> = filter.status.map(Into::into);
    let ids = sql.all(
        "SELECT DISTINCT f.run_id FROM flags f CROSS JOIN runs r
         WHERE f.reviewed_at IS NULL AND f.run_id < $1 AND r.id = f.run_id
           AND r.status = coalesce($3, r.status) AND f.signal = coalesce($4, f.signal)
         ORDER BY f.run_id DESC LIMIT $2",
        &[&paging.before, &paging.ids_wanted(), &status, &filter.signal],
        |row| row.take(),
    )?;
    let (runs, next) = paging.read(&ids, |id| RunReport::of(sql, RunId(id)))?;
    let total =
        sql.value("SELECT count(DISTINCT run_id) FROM flags WHERE reviewed_at IS NULL", &[])?;
    let held = sql.value(
        "SELECT count(*) FROM runs r WHERE r.status = 'held'
           AND EXISTS (SELECT 1 FROM flags f WHERE f.run_id = r.id AND f.reviewed_at IS NULL)",
        &[],
    )?;
    Ok(ReviewQueue { runs, next, total, held })
}
