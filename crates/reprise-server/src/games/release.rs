//! The transaction that changes what a game's players get.

use reprise_replay::Package;
use serde::Serialize;
use utoipa::ToSchema;

use super::{VersionId, choice::Standing, queries};
use crate::{
    admin::{Action, Occasion},
    boards::{self, Season},
    store::{Sql, StoreResult},
};

/// What a game's new players get from now on.
#[derive(Serialize, ToSchema)]
pub(crate) struct Release {
    #[serde(skip)]
    pub(super) id: VersionId,
    pub game: String,
    pub version: String,
    /// Whose boards go by their plain names. Those of any other are `NAME@SEASON`.
    pub season: u32,
    /// False if they got the very same before.
    pub changed: bool,
}

/// A package, with the version that it hashes to.
pub(super) struct Candidate {
    pub package: Package,
    pub version: String,
}

/// How the newest version came to be that.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Chosen {
    AtStart,
    Live,
}

impl Candidate {
    pub fn new(package: Package) -> Self {
        Self { version: package.version(), package }
    }

    /// `standing` is absent for a new game.
    pub fn publish(
        &self,
        sql: &Sql,
        standing: Option<&Standing>,
        season: Season,
        chosen: Chosen,
        occasion: &Occasion,
    ) -> StoreResult<Release> {
        let (manifest, version) = (&self.package.manifest, self.version.clone());
        let game = manifest.name.clone();
        let id = queries::store_version(sql, self, season, occasion.at)?;
        let changed = standing.is_none_or(|standing| !standing.is_served);
        if changed {
            let begins = standing.is_none_or(|standing| season.0 > standing.last_season.0);
            queries::note_replaced(sql, id)?;
            queries::make_newest(sql, id, chosen, occasion.at)?;
            boards::define(sql, &game, season, begins, &manifest.boards, occasion.at)?;
            occasion.log(sql, Action::Publish { game: game.clone(), version: version.clone() })?;
            if begins && season != Season::FIRST {
                occasion.log(sql, Action::NewSeason { game: game.clone(), season: season.0 })?;
            }
        }
        Ok(Release { id, game, version, season: season.0, changed })
    }
}

/// The version comes back with the view and the boards that it was last published with.
pub(super) fn roll_back(
    sql: &Sql,
    id: VersionId,
    version: String,
    occasion: &Occasion,
) -> StoreResult<Release> {
    let (manifest, season) = (queries::manifest(sql, id)?, queries::season(sql, id)?);
    let game = manifest.name.clone();
    let changed = queries::newest_hash(sql, &game)?.as_ref() != Some(&version);
    if changed {
        queries::make_newest(sql, id, Chosen::Live, occasion.at)?;
        boards::define(sql, &game, season, false, &manifest.boards, occasion.at)?;
        occasion.log(sql, Action::RollBack { game: game.clone(), version: version.clone() })?;
    }
    Ok(Release { id, game, version, season: season.0, changed })
}
