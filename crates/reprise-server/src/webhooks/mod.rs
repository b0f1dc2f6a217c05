//! Telling the operator's own service the standings of each period that has become final.
//!
//! `schedule` gives each such period one row in `deliveries`. `delivery` has one server at a time
//! claim that row and send it, until the receiver takes it.

mod announcement;
mod delivery;
mod hook;
mod metrics;
mod schedule;
mod sender;

use std::convert::Infallible;

use futures_util::future::join_all;
use reprise_replay::{Manifest, manifest::Board};

pub use hook::{Webhook, WebhookError};
pub(crate) use metrics::WebhookMetrics;

use crate::{
    ServerError,
    app::App,
    boards::{self, Season},
    store::StoreResult,
};

/// Each has a loop of its own, so a slow receiver holds up no other.
pub(crate) async fn deliver_forever(app: &App) -> Infallible {
    join_all(app.config.webhooks.iter().map(|hook| follow(app, hook))).await;
    std::future::pending().await
}

/// Refuses a webhook that could never be sent.
pub(crate) async fn check(app: &App) -> Result<(), ServerError> {
    let hooks = &app.config.webhooks;
    for (at, Webhook { game, board, .. }) in hooks.iter().enumerate() {
        let sought = (game.clone(), board.clone());
        let stored = app.store.lookup(move |sql| boards::find(sql, &sought.0, &sought.1)).await?;
        let is_repeated = hooks[..at].iter().any(|it| it.game == *game && it.board == *board);
        let fault = fault_of(stored.as_ref().map(|it| &it.definition));
        if let Some(fault) = fault.or(is_repeated.then_some(WebhookError::Repeated)) {
            return Err(ServerError::Webhook { game: game.clone(), board: board.clone(), fault });
        }
    }
    Ok(())
}

/// The same for the boards that a season is about to get. Another season's stay as they are.
pub(crate) fn check_manifest(
    app: &App,
    manifest: &Manifest,
    season: Season,
) -> Result<(), ServerError> {
    for Webhook { game, board, .. } in &app.config.webhooks {
        let (name, wanted) = Season::split(board).unwrap_or((board, season));
        if *game == manifest.name
            && wanted == season
            && let Some(fault) = fault_of(manifest.boards.iter().find(|it| it.name == name))
        {
            return Err(ServerError::Webhook { game: game.clone(), board: board.clone(), fault });
        }
    }
    Ok(())
}

fn fault_of(board: Option<&Board>) -> Option<WebhookError> {
    match board.and_then(|board| board.period_nearest(Default::default())) {
        None => Some(WebhookError::NoSuchBoard),
        Some(period) => period.end.is_none().then_some(WebhookError::NeverFinal),
    }
}

async fn follow(app: &App, hook: &Webhook) -> Infallible {
    loop {
        if let Err(error) = catch_up(app, hook).await {
            let Webhook { game, board, .. } = hook;
            tracing::error!(game, board, %error, "cannot look after a webhook");
        }
        tokio::time::sleep(app.config.boards.least_wait).await;
    }
}

async fn catch_up(app: &App, hook: &Webhook) -> StoreResult<()> {
    while schedule::advance(app, hook).await? {}
    while delivery::send_next(app, hook).await? {}
    Ok(())
}
