//! Games and their immutable versions.

mod catalog;
mod choice;
mod from_files;
mod live;
mod queries;
mod registry;
mod release;
mod routes;

pub(crate) use catalog::Catalog;
pub(crate) use choice::BoardChoice;
pub(crate) use from_files::{Origin, publish as publish_files};
pub(crate) use live::{Offer, Press, Turn};
pub(crate) use queries::newest_of_each;
pub(crate) use registry::retire;
pub use registry::{Registry, RetireError, VersionStatus};
pub(crate) use release::Release;
pub(crate) use routes::routes;

use crate::{
    app::App,
    http::{Code, Problem},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct VersionId(pub i64);

pub(crate) struct Version {
    pub id: VersionId,
    pub hash: String,
    pub retired: bool,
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
