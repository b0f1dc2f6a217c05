//! What the operator decides about a run. Every ruling takes it out of the queue.

use axum::Json;
use utoipa_axum::routes;

use super::{RunReport, find, not_found};
use crate::{
    admin::{
        Action, Occasion,
        log::{Grounds, Subject},
    },
    app::{App, AppState, Routes},
    boards,
    http::{Code, Names, Problem, SmallJson},
    operator::Operator,
    runs::{self, AcceptedRun, RunStatus},
    store::{Sql, StoreResult},
};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(review_run))
        .routes(routes!(approve_run))
        .routes(routes!(hide_run))
        .routes(routes!(restore_run))
}

type Answer = Result<Json<RunReport>, Problem>;

/// Marks a run's flags as reviewed, and leaves it where it is.
#[utoipa::path(
    post, path = "/v1/admin/runs/{id}/review", security(("operator" = [])),
    params(("id" = String, Path)), request_body = Option<Grounds>,
    responses((status = 200, body = RunReport), Problem),
)]
async fn review_run(
    app: AppState,
    _: Operator,
    Names(id): Names<String>,
    SmallJson(grounds): SmallJson<Grounds>,
) -> Answer {
    rule(&app, id, Ruling::Review, grounds).await
}

/// Lets a held run onto its boards.
#[utoipa::path(
    post, path = "/v1/admin/runs/{id}/approve", security(("operator" = [])),
    params(("id" = String, Path)), request_body = Option<Grounds>,
    responses((status = 200, body = RunReport), Problem),
)]
async fn approve_run(
    app: AppState,
    _: Operator,
    Names(id): Names<String>,
    SmallJson(grounds): SmallJson<Grounds>,
) -> Answer {
    rule(&app, id, Ruling::Approve, grounds).await
}

/// Takes a run off every board. Its player's other runs take its place.
#[utoipa::path(
    post, path = "/v1/admin/runs/{id}/hide", security(("operator" = [])),
    params(("id" = String, Path)), request_body = Option<Grounds>,
    responses((status = 200, body = RunReport), Problem),
)]
async fn hide_run(
    app: AppState,
    _: Operator,
    Names(id): Names<String>,
    SmallJson(grounds): SmallJson<Grounds>,
) -> Answer {
    rule(&app, id, Ruling::Hide, grounds).await
}

/// Puts a hidden run back on its boards.
#[utoipa::path(
    post, path = "/v1/admin/runs/{id}/restore", security(("operator" = [])),
    params(("id" = String, Path)), request_body = Option<Grounds>,
    responses((status = 200, body = RunReport), Problem),
)]
async fn restore_run(
    app: AppState,
    _: Operator,
    Names(id): Names<String>,
    SmallJson(grounds): SmallJson<Grounds>,
) -> Answer {
    rule(&app, id, Ruling::Restore, grounds).await
}

#[derive(Clone, Copy)]
enum Ruling {
    Review,
    Approve,
    Hide,
    Restore,
}

impl Ruling {
    fn status_after(self, status: RunStatus) -> Result<RunStatus, &'static str> {
        use RunStatus::*;
        match (self, status) {
            (Self::Hide, _) => Ok(Hidden),
            (Self::Review | Self::Restore, Held) => Err("the run is held; approve it or hide it"),
            (Self::Approve, Hidden) => Err("the run is hidden, not held; restore it"),
            (Self::Review, _) => Ok(status),
            (Self::Approve | Self::Restore, _) => Ok(Ranked),
        }
    }

    fn action(self) -> Action {
        match self {
            Self::Review => Action::Review,
            Self::Approve => Action::Approve,
            Self::Hide => Action::Hide,
            Self::Restore => Action::Restore,
        }
    }
}

async fn rule(app: &App, id: String, ruling: Ruling, Grounds { reason }: Grounds) -> Answer {
    let occasion = Occasion::in_api(app, reason);
    let ruled = app.store.write(move |sql| {
        let Some(id) = find(sql, &id)? else { return Ok(Err(not_found())) };
        if sql.value("SELECT tape IS NULL FROM runs WHERE id = $1", &[&id.0])? {
            let detail = "the run is on no board: it was rejected, or its tape is no longer kept";
            return Ok(Err(Code::WrongStatus.because(detail)));
        }
        let run = runs::accepted(sql, id)?;
        match ruling.status_after(run.status) {
            Ok(status) if apply(sql, &run, status, &occasion)? => {
                let subject = Subject { run: Some(id), ..run.player.into() };
                occasion.log_about(sql, ruling.action(), subject)?;
            }
            Ok(_) => {}
            Err(refusal) => return Ok(Err(Code::WrongStatus.because(refusal))),
        }
        RunReport::of(sql, id).map(Ok)
    });
    ruled.await?.map(Json)
}

/// Says whether it changed anything.
fn apply(sql: &Sql, run: &AcceptedRun, status: RunStatus, when: &Occasion) -> StoreResult<bool> {
    let query = "UPDATE flags SET reviewed_at = $2 WHERE run_id = $1 AND reviewed_at IS NULL";
    let reviewed = sql.execute(query, &[&run.id.0, &when.at])?;
    if status == run.status {
        return Ok(reviewed > 0);
    }
    runs::set_status(sql, run.id, status)?;
    boards::reconsider(sql, run.player).map(|()| true)
}
