//! Publishing the files that a server is started with, which may be older than what it serves.

use std::sync::Arc;

use reprise_replay::Package;

use super::{
    choice::Standing,
    queries,
    release::{Candidate, Chosen},
};
use crate::{
    ServerError, StoreError,
    admin::Occasion,
    app::App,
    boards::{self, Season},
    http::Problem,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    /// The operator named its manifest.
    Named,
    /// It is in the binary, and changes with an upgrade.
    Bundled,
}

/// Gives the game's newest version, which is the package's unless the operator has chosen another.
pub(crate) async fn publish(
    app: &Arc<App>,
    package: Package,
    origin: Origin,
) -> Result<String, ServerError> {
    let (name, occasion) =
        (package.manifest.name.clone(), Occasion::on_command_line(&app.config.clock));
    let compiling = tokio::task::spawn_blocking({
        let app = app.clone();
        move || app.catalog.compile(&package).map(|game| (game, Candidate::new(package)))
    });
    let (game, candidate) = compiling.await.map_err(StoreError::new)??;
    let written = app.store.write(move |sql| {
        let standing = queries::standing(sql, &candidate)?;
        if let Some(standing) = &standing
            && queries::was_chosen_live(sql, &candidate.package.manifest.name)?
            && !standing.is_served
        {
            // Only a version that the server has never had is surely no file that was left behind.
            if origin == Origin::Bundled || standing.season_of_version.is_some() {
                return Ok(None);
            }
            let game = &candidate.package.manifest.name;
            tracing::warn!(game, "a new version replaces the one that was chosen while running");
        }
        let season = standing.as_ref().map_or(Season::FIRST, Standing::usual_season);
        candidate.publish(sql, standing.as_ref(), season, Chosen::AtStart, &occasion).map(Some)
    });
    let Some(release) = written.await? else { return keep_newest(app, name).await };
    app.catalog.keep(release.id, game);
    boards::begin_filling(app).await?;
    tracing::info!(game = name, version = release.version, "published");
    Ok(release.version)
}

async fn keep_newest(app: &Arc<App>, game: String) -> Result<String, ServerError> {
    let failed = |problem: Problem| StoreError::new(problem.detail);
    let newest = super::find(app, game.clone(), None).await.map_err(failed)?;
    tracing::warn!(
        game,
        version = newest.hash,
        "keeping what was published or rolled back to while running, and not the files that this \
         start has; `reprise game publish` changes it"
    );
    let app = app.clone();
    let compiling = tokio::task::spawn_blocking(move || app.catalog.game(newest.id));
    compiling.await.map_err(StoreError::new)?.map_err(failed)?;
    Ok(newest.hash)
}
