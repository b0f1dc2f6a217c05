//! The apps that may upload, each with its key and its quota.

use reprise_telemetry::Name;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    Clock, Config, StoreError,
    admin::{Action, Occasion},
    store::{Row, Sql, Store, StoreResult},
    token,
};

/// The operator's view of the apps. It works beside a running server.
pub struct TelemetryApps {
    store: Store,
    clock: Clock,
}

/// An app that may upload telemetry.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct TelemetryApp {
    #[serde(skip)]
    pub(super) id: i64,
    /// What the dashboard and the metrics call it.
    pub name: String,
    /// What all its devices together may upload.
    pub quota: AppQuota,
}

/// What an app may upload in a day of UTC.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
pub struct AppQuota {
    /// Rows past it are discarded, and their batch's counts are kept.
    pub daily_rows: u32,
    /// Batches past it are told to come back the next day.
    pub daily_batches: u32,
}

impl Default for AppQuota {
    /// Ten thousand devices, each used for a couple of hours.
    fn default() -> Self {
        Self { daily_rows: 1_000_000, daily_batches: 100_000 }
    }
}

/// Why an app was not added or changed.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum TelemetryError {
    #[error(transparent)]
    InvalidName(#[from] reprise_telemetry::InvalidName),
    #[error("there is already an app of that name")]
    Exists,
    #[error("there is no app of that name")]
    Unknown,
    #[error("the operating system gave no randomness: {0}")]
    Random(#[from] getrandom::Error),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl TelemetryApps {
    /// Opens the database that a server with this configuration uses, which must exist.
    pub fn open(config: &Config) -> Result<Self, StoreError> {
        Ok(Self { store: Store::open_existing(&config.database)?, clock: config.clock.clone() })
    }

    /// Every app, by name.
    pub async fn list(&self) -> StoreResult<Vec<TelemetryApp>> {
        self.store.scan(all).await
    }

    /// Adds an app, and returns its key, of which only the hash is stored.
    pub async fn add(&self, name: &str, quota: AppQuota) -> Result<String, TelemetryError> {
        let (name, (key, hash)) = (Name::new(name)?, token::new()?);
        let action = Action::AddApp { app: name.as_str().into() };
        let added = self.change(action, TelemetryError::Exists, move |sql| {
            sql.execute(
                "INSERT INTO telemetry_apps (name, key_sha256, daily_rows, daily_batches)
                 VALUES ($1, $2, $3, $4) ON CONFLICT (name) DO NOTHING",
                &[&name.as_str(), &hash, &quota.daily_rows, &quota.daily_batches],
            )
        });
        added.await.map(|()| key)
    }

    /// Gives an app a new key. Devices that have the old one keep their backlog.
    pub async fn replace_key(&self, name: String) -> Result<String, TelemetryError> {
        let query = "UPDATE telemetry_apps SET key_sha256 = $2 WHERE name = $1";
        let (key, hash) = token::new()?;
        let action = Action::NewAppKey { app: name.clone() };
        let replace = move |sql: &Sql| sql.execute(query, &[&name, &hash]);
        self.change(action, TelemetryError::Unknown, replace).await.map(|()| key)
    }

    /// Changes the parts of an app's quota that are given.
    pub async fn set_quota(
        &self,
        name: String,
        daily_rows: Option<u32>,
        daily_batches: Option<u32>,
    ) -> Result<(), TelemetryError> {
        let query = "UPDATE telemetry_apps
                     SET daily_rows = coalesce($2, daily_rows),
                         daily_batches = coalesce($3, daily_batches)
                     WHERE name = $1";
        let action = Action::SetAppQuota { app: name.clone() };
        let set = move |sql: &Sql| sql.execute(query, &[&name, &daily_rows, &daily_batches]);
        self.change(action, TelemetryError::Unknown, set).await
    }

    /// Deletes an app, and all that it uploaded.
    pub async fn remove(&self, name: String) -> Result<(), TelemetryError> {
        let sought = name.clone();
        if let Some(app) = self.store.lookup(move |sql| named(sql, &sought)).await? {
            // In steps, since a cascade over millions of rows would hold up every other write.
            super::sweep::forget(&self.store, app.id, i64::MAX, i64::MAX).await?;
        }
        let query = "DELETE FROM telemetry_apps WHERE name = $1";
        let action = Action::RemoveApp { app: name.clone() };
        self.change(action, TelemetryError::Unknown, move |sql| sql.execute(query, &[&name])).await
    }

    async fn change(
        &self,
        action: Action,
        if_no_row: TelemetryError,
        change: impl FnOnce(&Sql) -> StoreResult<usize> + Send + 'static,
    ) -> Result<(), TelemetryError> {
        let occasion = Occasion::on_command_line(&self.clock);
        let changed = self.store.write(move |sql| match change(sql)? {
            0 => Ok(false),
            _ => occasion.log(sql, action).map(|()| true),
        });
        if changed.await? { Ok(()) } else { Err(if_no_row) }
    }
}

pub(super) fn all(sql: &Sql) -> StoreResult<Vec<TelemetryApp>> {
    let query = "SELECT id, name, daily_rows, daily_batches FROM telemetry_apps ORDER BY name";
    sql.all(query, &[], take)
}

pub(super) fn named(sql: &Sql, name: &str) -> StoreResult<Option<TelemetryApp>> {
    let query = "SELECT id, name, daily_rows, daily_batches FROM telemetry_apps WHERE name = $1";
    sql.optional(query, &[&name], take)
}

pub(super) fn with_key(sql: &Sql, hash: [u8; 32]) -> StoreResult<Option<TelemetryApp>> {
    let query =
        "SELECT id, name, daily_rows, daily_batches FROM telemetry_apps WHERE key_sha256 = $1";
    sql.optional(query, &[&hash], take)
}

fn take(row: &mut Row) -> StoreResult<TelemetryApp> {
    let (id, name) = (row.take()?, row.take()?);
    let quota = AppQuota { daily_rows: row.take()?, daily_batches: row.take()? };
    Ok(TelemetryApp { id, name, quota })
}
