//! What `reprise game dev` adds to a server: a page that follows the builds of one game.

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::State,
    http::header,
    response::{IntoResponse, Response},
    routing::get,
};
use parking_lot::Mutex;
use reprise_replay::Package;
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::{
    ServerError,
    app::App,
    embedded::{SITE, WORKBENCH},
    games::{self, Origin},
    site,
};

/// Publishes a game again and again on a running server, and tells its open pages.
#[derive(Clone)]
pub struct Workbench {
    app: Arc<App>,
    status: Arc<Mutex<Status>>,
}

#[derive(Clone, Default, Serialize)]
struct Status {
    /// Differs whenever a page has to be loaded again.
    revision: String,
    game: String,
    building: bool,
    failure: Option<String>,
}

impl Workbench {
    pub(crate) fn new(app: Arc<App>) -> Self {
        Self { app, status: Arc::default() }
    }

    /// Has the pages say that a build is under way.
    pub fn begin_build(&self) {
        self.status.lock().building = true;
    }

    /// Has the pages show `failure`. They keep the game that was last published.
    pub fn fail(&self, failure: String) {
        let mut status = self.status.lock();
        (status.building, status.failure) = (false, Some(failure));
    }

    /// Publishes a game, and has the pages load it if it differs. Says whether it does.
    pub async fn publish(&self, package: Package) -> Result<bool, ServerError> {
        let (game, revision) = (package.manifest.name.clone(), revision(&package));
        let differs = self.status.lock().revision != revision;
        if differs {
            games::publish_files(&self.app, package, Origin::Named).await?;
        }
        *self.status.lock() = Status { revision, game, building: false, failure: None };
        Ok(differs)
    }

    /// These come before the server's own, and allow no other origin, as a failure quotes source.
    pub(crate) fn routes(self) -> Router {
        let file = |name: &'static str| get(async move || file(name));
        Router::new()
            .route("/", get(page))
            .route("/workbench/status", get(status))
            .route("/workbench/page.js", file("page.js"))
            .route("/workbench/page.css", file("page.css"))
            // It removes itself, and so any copy of the site that would hide the page above.
            .route("/service-worker.js", file("worker.js"))
            .with_state(self)
    }
}

fn revision(package: &Package) -> String {
    let view = package.view.as_ref().map(|view| hex::encode(Sha256::digest(view)));
    let all = serde_json::json!([package.version(), package.manifest, view]);
    hex::encode(Sha256::digest(all.to_string()))
}

async fn status(State(workbench): State<Workbench>) -> impl IntoResponse {
    let status = workbench.status.lock().clone();
    ([(header::CACHE_CONTROL, "no-store")], Json(status))
}

/// The site's own, with a script that knows which build the page began with.
async fn page(State(workbench): State<Workbench>) -> Response {
    let Status { revision, game, .. } = workbench.status.lock().clone();
    let added = format!(
        r#"<link rel="stylesheet" href="/workbench/page.css">
    <script src="/workbench/page.js" data-revision="{revision}" data-game="{game}" defer></script>
    <script"#
    );
    let page = SITE.get_file("index.html").and_then(|file| file.contents_utf8());
    site::answer("index.html", page.unwrap_or_default().replacen("<script", &added, 1))
}

fn file(name: &str) -> Response {
    site::answer(name, WORKBENCH.get_file(name).map(|file| file.contents()).unwrap_or_default())
}
