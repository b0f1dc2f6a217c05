use super::queries;
use crate::{
    Clock, Config, StoreError,
    admin::{Action, Occasion, Reason},
    store::{Store, StoreResult},
};

/// The operator's view of the published versions. It works beside a running server.
pub struct Registry {
    store: Store,
    clock: Clock,
}

/// One published version of a game.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct VersionStatus {
    /// The game's name.
    pub game: String,
    /// The version's hash.
    pub version: String,
    /// Whether it is the one that new players get.
    pub newest: bool,
    /// Whether it no longer gives tickets.
    pub retired: bool,
}

/// Why a version was not retired.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum RetireError {
    #[error("the game has no such version")]
    Unknown,
    #[error("it is the game's newest version; publish another first")]
    Newest,
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl Registry {
    /// Opens the database that a server with this configuration uses, which must exist.
    pub fn open(config: &Config) -> Result<Self, StoreError> {
        Ok(Self { store: Store::open_existing(&config.database)?, clock: config.clock.clone() })
    }

    /// Every version of every game, oldest first.
    pub async fn versions(&self) -> StoreResult<Vec<VersionStatus>> {
        self.store.scan(queries::statuses).await
    }

    /// Stops a version from giving tickets. Those that it gave, and its replays, keep working.
    pub async fn retire(
        &self,
        game: String,
        version: String,
        reason: Reason,
    ) -> Result<(), RetireError> {
        retire(&self.store, game, version, Occasion::on_command_line(&self.clock).because(reason))
            .await
    }
}

pub(crate) async fn retire(
    store: &Store,
    game: String,
    version: String,
    occasion: Occasion,
) -> Result<(), RetireError> {
    let retired = store.write(move |sql| {
        let Some(found) = queries::version(sql, &game, &version)? else {
            return Ok(Err(RetireError::Unknown));
        };
        if queries::newest_hash(sql, &game)? == Some(found.hash) {
            return Ok(Err(RetireError::Newest));
        }
        if !found.retired {
            queries::retire(sql, found.id, occasion.at)?;
            occasion.log(sql, Action::Retire { game, version })?;
        }
        Ok(Ok(()))
    });
    retired.await?
}
