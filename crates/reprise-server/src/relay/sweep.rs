//! Deletes what has expired. Nothing expired is ever handed out, so this only frees room.

use std::convert::Infallible;

use super::queries::{key_packages, mail, usage};
use crate::{app::App, store::StoreResult};

/// For each transaction, so that other writers get their turn.
const ROWS: u32 = 256;

pub(crate) async fn sweep_forever(app: &App) -> Infallible {
    loop {
        tokio::time::sleep(app.config.relay.sweep_interval).await;
        app.store.doorbells().forget_the_unheard();
        app.relay.pace.forget_the_idle();
        if let Err(error) = sweep(app).await {
            tracing::error!(%error, "cannot sweep the relay");
        }
    }
}

async fn sweep(app: &App) -> StoreResult<()> {
    let now = app.config.clock.now();
    while app.store.lookup(move |sql| usage::any_expired(sql, now)).await? {
        let expired = app.store.write(move |sql| {
            key_packages::remove_expired(sql, now, ROWS)?;
            mail::remove_expired(sql, now, ROWS)
        });
        app.metrics.relay.expired.inc_by(expired.await? as u64);
    }
    Ok(())
}
