//! Liveness, which says whether to restart a server, and readiness, whether to send it requests.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use tokio::time::timeout;
use utoipa_axum::routes;

use crate::{
    app::{AppState, Routes},
    http::{Code, Problem},
};

/// A database that hangs must not hang the probe.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(crate) struct Health {
    is_stopping: AtomicBool,
}

impl Health {
    /// The server is never ready again.
    pub fn announce_stop(&self) {
        self.is_stopping.store(true, Ordering::Relaxed);
    }
}

pub(crate) fn routes() -> Routes {
    Routes::new().routes(routes!(health)).routes(routes!(liveness))
}

pub(crate) fn is_probe(path: &str) -> bool {
    matches!(path, "/healthz" | "/livez")
}

/// Says whether the server is ready: it can read its database, and is not stopping.
#[utoipa::path(get, path = "/healthz", responses((status = 200, body = String), Problem))]
async fn health(app: AppState) -> Result<&'static str, Problem> {
    if app.health.is_stopping.load(Ordering::Relaxed) {
        return Err(Code::Unavailable.because("the server is stopping"));
    }
    let read = app.store.lookup(|sql| sql.value::<i64>("SELECT count(*) FROM games", &[]));
    let late = |_| Code::Unavailable.because("the server's database does not answer");
    timeout(PATIENCE, read).await.map_err(late)??;
    Ok("ready\n")
}

/// Says that the server is running, whatever the state of its database.
#[utoipa::path(get, path = "/livez", responses((status = 200, body = String)))]
async fn liveness() -> &'static str {
    "alive\n"
}
