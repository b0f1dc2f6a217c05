//! A tape on a shared seed is a solution that anyone could hand in, until its period is final.

use std::sync::Arc;

use axum::{extract::FromRequestParts, http::request::Parts};
use jiff::Timestamp;

use super::Terms;
use crate::{
    app::App,
    config::instant,
    http::{Code, Problem},
    operator::Operator,
    players::PlayerId,
    store::{Sql, StoreResult},
};

struct Secret {
    owner: PlayerId,
    until: Timestamp,
}

/// Refuses a run's tape to all but its player and the operator, while its challenge takes runs.
/// A token is looked at only then, so a stale one costs nobody a public replay.
pub(crate) async fn check_viewer(
    app: &Arc<App>,
    request: &mut Parts,
    run: &str,
) -> Result<(), Problem> {
    let now = instant(app.config.clock.now());
    let run = run.to_owned();
    let secret = app.store.lookup(move |sql| secret_of(sql, &run)).await?;
    let Some(Secret { owner, until }) = secret.filter(|secret| now < secret.until) else {
        return Ok(());
    };
    match Operator::from_request_parts(request, app).await {
        Err(problem) if problem.code == Code::Unauthenticated => {}
        operator_or_failure => return operator_or_failure.map(drop),
    }
    match PlayerId::from_request_parts(request, app).await {
        Ok(player) if player == owner => Ok(()),
        Err(problem) if problem.code != Code::Unauthenticated => Err(problem),
        _ => Err(Code::ReplayHidden
            .because(format!("it is a challenge's, and until {until} only its player may see it"))),
    }
}

/// The board as it now is decides, since its end may have been moved. If it was dropped, or no
/// longer has that period, the ticket's own expiry does.
fn secret_of(sql: &Sql, run: &str) -> StoreResult<Option<Secret>> {
    sql.optional(
        "SELECT t.player_id, t.expires_at, c.period, c.game, c.board
         FROM tickets t JOIN rounds c ON c.id = t.round_id WHERE t.public_id = $1",
        &[&run],
        |row| {
            let owner = PlayerId(row.take()?);
            let (expires_at, start) = (instant(row.take()?), instant(row.take()?));
            let (game, board): (String, String) = (row.take()?, row.take()?);
            let terms = Terms::near(sql, &game, &board, start)?.ok();
            let terms = terms.filter(|terms| terms.period.start == start);
            Ok(Secret { owner, until: terms.map_or(expires_at, |terms| terms.final_at()) })
        },
    )
}
