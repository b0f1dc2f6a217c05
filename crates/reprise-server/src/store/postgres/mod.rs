//! PostgreSQL, behind [`Driver`](super::driver::Driver).

mod address;
mod at_once;
mod connection;
mod migration;
mod rings;
mod values;

pub(super) use address::Address;
pub(super) use connection::Connection;
pub(super) use migration::migrate;
pub(super) use rings::pass_rings;

use super::StoreError;

/// The advisory lock that every transaction which writes takes first: "Reprise" in ASCII.
const WRITERS_LOCK: i64 = 0x52_65_70_72_69_73_65;

impl From<tokio_postgres::Error> for StoreError {
    fn from(error: tokio_postgres::Error) -> Self {
        // A server's detail may quote a row, and so a player's data or a key.
        error.as_db_error().map_or_else(|| Self::with_sources(&error), |it| Self::new(it.message()))
    }
}
