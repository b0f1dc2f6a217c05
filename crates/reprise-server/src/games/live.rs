//! Publishing and rolling back while players are being served.

use std::sync::Arc;

use reprise_replay::{Manifest, Package};
use tokio::sync::{Mutex, OwnedMutexGuard};

use super::{
    BoardChoice, Release,
    choice::Standing,
    find, queries,
    release::{self, Candidate, Chosen},
};
use crate::{
    admin::Occasion,
    app::App,
    boards::{self, Season},
    http::{Code, Problem},
    store::{Sql, StoreResult},
    webhooks,
};

/// Lets one game at a time be uploaded and compiled, which bounds the memory and the cores that
/// players lose to it.
#[derive(Default)]
pub(crate) struct Press(Arc<Mutex<()>>);

/// The right to compile. It lasts until the work is done, even if the client hangs up.
pub(crate) struct Turn {
    app: Arc<App>,
    _guard: OwnedMutexGuard<()>,
}

/// What the operator asks to publish.
pub(crate) struct Offer {
    pub package: Package,
    pub boards: Option<BoardChoice>,
    pub occasion: Occasion,
}

impl Turn {
    pub fn take(app: &Arc<App>) -> Result<Self, Problem> {
        let busy = |_| Code::Busy.because("another game is being published");
        Ok(Self { app: app.clone(), _guard: app.press.0.clone().try_lock_owned().map_err(busy)? })
    }

    /// `read` may take long, as it too is kept off the async workers.
    pub async fn publish(
        self,
        read: impl FnOnce(&App) -> Result<Offer, Problem> + Send + 'static,
    ) -> Result<Release, Problem> {
        self.see_through(async move |app| {
            let (candidate, choice, occasion, game) = aside(&app, move |app| {
                let Offer { package, boards, occasion } = read(app)?;
                package.validate().map_err(|fault| Code::InvalidGame.because(fault))?;
                let candidate = Candidate::new(package);
                // Also before compiling, so that a refusal comes at once.
                let (_, season) =
                    app.store.read_blocking(|sql| place(sql, &candidate, boards))??;
                check_webhooks(app, &candidate.package.manifest, season)?;
                let game = app.catalog.compile(&candidate.package);
                let game = game.map_err(|error| Code::InvalidGame.because(error.to_string()))?;
                Ok((candidate, boards, occasion, game))
            })
            .await?;
            let written = app.store.write(move |sql| match place(sql, &candidate, choice)? {
                Ok((standing, season)) => candidate
                    .publish(sql, standing.as_ref(), season, Chosen::Live, &occasion)
                    .map(Ok),
                Err(problem) => Ok(Err(problem)),
            });
            let release = written.await??;
            app.catalog.keep(release.id, game);
            Ok(release)
        })
        .await
    }

    pub async fn roll_back(
        self,
        game: String,
        version: String,
        occasion: Occasion,
    ) -> Result<Release, Problem> {
        self.see_through(async move |app| {
            let found = find(&app, game, Some(version)).await?;
            aside(&app, move |app| {
                let (manifest, season) = app.store.read_blocking(|sql| {
                    Ok((queries::manifest(sql, found.id)?, queries::season(sql, found.id)?))
                })?;
                check_webhooks(app, &manifest, season)?;
                // Or the first run would compile it, in its replay slot.
                app.catalog.game(found.id)
            })
            .await?;
            let back = move |sql: &Sql| release::roll_back(sql, found.id, found.hash, &occasion);
            Ok(app.store.write(back).await?)
        })
        .await
    }

    async fn see_through<F>(self, work: impl FnOnce(Arc<App>) -> F) -> Result<Release, Problem>
    where
        F: Future<Output = Result<Release, Problem>> + Send + 'static,
    {
        let work = work(self.app.clone());
        let task = tokio::spawn(async move {
            let turn = self;
            let release = work.await?;
            if release.changed {
                tracing::info!(game = release.game, version = release.version, "now serving");
            }
            boards::begin_filling(&turn.app).await?;
            Ok(release)
        });
        task.await.map_err(|_| died())?
    }
}

async fn aside<T: Send + 'static>(
    app: &Arc<App>,
    work: impl FnOnce(&App) -> Result<T, Problem> + Send + 'static,
) -> Result<T, Problem> {
    let app = app.clone();
    tokio::task::spawn_blocking(move || work(&app)).await.map_err(|_| died())?
}

type Place = (Option<Standing>, Season);

fn place(
    sql: &Sql,
    candidate: &Candidate,
    choice: Option<BoardChoice>,
) -> StoreResult<Result<Place, Problem>> {
    let standing = queries::standing(sql, candidate)?;
    let season = standing.as_ref().map_or(Ok(Season::FIRST), |it| it.season_for(choice));
    Ok(season.map(|season| (standing, season)))
}

/// The server would refuse its next start otherwise.
fn check_webhooks(app: &App, manifest: &Manifest, season: Season) -> Result<(), Problem> {
    webhooks::check_manifest(app, manifest, season)
        .map_err(|fault| Code::BoardsConflict.because(fault.to_string()))
}

fn died() -> Problem {
    Code::WorkerFailed.because("the worker that publishes died")
}
