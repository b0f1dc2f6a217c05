//! Games and their immutable versions.

mod catalog;
mod queries;
mod registry;
mod routes;

use reprise_replay::Package;

pub(crate) use catalog::Catalog;
pub(crate) use queries::newest_of_each;
pub(crate) use registry::retire;
pub use registry::{Registry, RetireError, VersionStatus};
pub(crate) use routes::routes;

use crate::{
    ServerError,
    admin::{Action, Occasion},
    app::App,
    boards,
    http::{Code, Problem},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct VersionId(pub i64);

pub(crate) struct Version {
    pub id: VersionId,
    pub hash: String,
    pub retired: bool,
}

pub(crate) async fn publish(app: &App, package: Package) -> Result<String, ServerError> {
    let game = app.catalog.compile(&package.manifest, &package.module)?;
    let (hash, occasion) = (package.version(), Occasion::on_command_line(&app.config.clock));
    let store = app.store.write({
        let hash = hash.clone();
        move |sql| {
            if !queries::is_newest(sql, &package, &hash)? {
                let (game, version) = (package.manifest.name.clone(), hash.clone());
                occasion.log(sql, Action::Publish { game, version })?;
            }
            let id = queries::make_newest(sql, &package, &hash, occasion.at)?;
            boards::define(sql, &package.manifest.name, &package.manifest.boards)?;
            Ok(id)
        }
    });
    app.catalog.keep(store.await?, game);
    boards::begin_filling(app).await?;
    Ok(hash)
}

/// Finds a game's version by its hash or, given none, the newest.
pub(crate) async fn find(
    app: &App,
    game: String,
    hash: Option<String>,
) -> Result<Version, Problem> {
    let lookup = app.store.lookup(move |sql| {
        let Some(newest) = queries::newest_hash(sql, &game)? else {
            return Ok(Err(Code::GameNotFound.because("there is no game of that name")));
        };
        let version = queries::version(sql, &game, &hash.unwrap_or(newest))?;
        Ok(version.ok_or_else(|| Code::VersionNotFound.because("the game has no such version")))
    });
    lookup.await?
}
