//! Players: anonymous at first, and known by bearer tokens of which only the hashes are stored.
//!
//! A table that refers to a player, their tickets or their runs needs `ON DELETE CASCADE`, an
//! index on that column, and a place in `export::sections`. A test reads the schema for all three.

mod account_routes;
mod caller;
mod credentials;
mod export;
mod name;
mod queries;
mod routes;
mod tokens;

use serde::Serialize;
use utoipa::ToSchema;

pub(crate) use caller::Unbanned;
pub(crate) use credentials::Hasher;
pub use credentials::{Studio, StudioError};
pub(crate) use name::{Name, skeleton};

use crate::{
    app::Routes,
    store::{Row, StoreResult},
};

pub(crate) fn routes() -> Routes {
    routes::routes()
        .merge(account_routes::routes())
        .merge(tokens::routes())
        .merge(credentials::routes())
        .merge(export::routes())
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PlayerId(pub i64);

/// What anyone may know of a player.
#[derive(Serialize, ToSchema)]
pub(crate) struct Player {
    pub id: String,
    pub name: String,
}

impl Player {
    /// Reads `public_id, name`.
    pub fn take(row: &mut Row) -> StoreResult<Self> {
        Ok(Self { id: row.take()?, name: row.take()? })
    }
}
