//! Boards: each player's best run, in order.

mod entries;
mod ladder;
mod position;
mod ranking;
mod routes;

use reprise_replay::manifest::Board;

pub(crate) use entries::{define, rank, strictest_allowance};
pub(crate) use routes::routes;

use crate::store::{Row, StoreResult};

struct StoredBoard {
    id: i64,
    definition: Board,
}

impl StoredBoard {
    /// Reads `id, definition`.
    fn take(row: &mut Row) -> StoreResult<Self> {
        Ok(Self { id: row.take()?, definition: row.take_json()? })
    }
}
