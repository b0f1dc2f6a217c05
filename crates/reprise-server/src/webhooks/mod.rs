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

pub use hook::{Webhook, WebhookError};
pub(crate) use metrics::WebhookMetrics;

use crate::{ServerError, app::App, boards, store::StoreResult};

/// Each has a loop of its own, so a slow receiver holds up no other.
pub(crate) async fn deliver_forever(app: &App) -> Infallible {
    join_all(app.config.webhooks.iter().map(|hook| follow(app, hook))).await;
    std::future::pending().await
}

/// Refuses a webhook that could never be sent.
pub(crate) async fn check(app: &App) -> Result<(), ServerError> {
    let hooks = &app.config.webhooks;
    for (at, Webhook { game, board, .. }) in hooks.iter().enumerate() {
        let stored = app.store.lookup(|sql| boards::find(sql, game, board)).await?;
        let first_period = stored.map(|it| it.definition.period_nearest(Default::default()));
        let fault = match first_period.flatten() {
            None => WebhookError::NoSuchBoard,
            Some(period) if period.end.is_none() => WebhookError::NeverFinal,
            _ if hooks[..at].iter().any(|it| it.game == *game && it.board == *board) => {
                WebhookError::Repeated
            }
            _ => continue,
        };
        return Err(ServerError::Webhook { game: game.clone(), board: board.clone(), fault });
    }
    Ok(())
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
