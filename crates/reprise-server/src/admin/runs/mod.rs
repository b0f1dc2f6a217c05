//! Any run as the operator sees it, the queue of flagged ones, and the rulings on them.

mod queue;
mod report;
mod rulings;

use axum::{Json, response::Response};
use utoipa_axum::routes;

pub(super) use report::RunReport;

use crate::{
    app::{AppState, Routes},
    http::{Code, Names, Problem},
    operator::Operator,
    runs::{self, Replay, RunId},
    store::{Sql, StoreResult},
};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(queue::get_queue))
        .routes(routes!(get_run))
        .routes(routes!(get_any_replay))
        .merge(rulings::routes())
}

/// Describes a run, whether it was accepted or rejected.
#[utoipa::path(
    get, path = "/v1/admin/runs/{id}", security(("operator" = [])), params(("id" = String, Path)),
    responses((status = 200, body = RunReport), Problem),
)]
async fn get_run(
    app: AppState,
    _: Operator,
    Names(id): Names<String>,
) -> Result<Json<RunReport>, Problem> {
    let lookup = app
        .store
        .lookup_together(move |sql| find(sql, &id)?.map(|run| RunReport::of(sql, run)).transpose());
    lookup.await?.map(Json).ok_or_else(not_found)
}

/// Gives any accepted run as a replay file, that of an open challenge included.
#[utoipa::path(
    get, path = "/v1/admin/runs/{id}/replay", security(("operator" = [])),
    params(("id" = String, Path)), responses((status = 200, body = Replay), Problem),
)]
async fn get_any_replay(
    app: AppState,
    _: Operator,
    Names(id): Names<String>,
) -> Result<Response, Problem> {
    runs::replay_file(&app, id).await
}

fn find(sql: &Sql, public_id: &str) -> StoreResult<Option<RunId>> {
    sql.optional(
        "SELECT r.id FROM tickets t JOIN runs r ON r.ticket_id = t.id WHERE t.public_id = $1",
        &[&public_id],
        |row| row.take().map(RunId),
    )
}

fn not_found() -> Problem {
    Code::RunNotFound.because("there is no run with this id")
}
