//! What the store asks of a connection to either database.

use super::{
    StoreResult,
    value::{Params, Value},
};

pub(super) type EachRow<'a> = &'a mut dyn FnMut(&dyn Cells) -> StoreResult<()>;

/// The parameters of each of many runs of one statement.
pub(super) type Sets<'a> = &'a mut dyn Iterator<Item = Params>;
/// It is told which set a row is for, from 0.
pub(super) type EachRowOfSet<'a> = &'a mut dyn FnMut(usize, &dyn Cells) -> StoreResult<()>;

pub(super) trait Cells {
    fn cell(&self, column: usize) -> StoreResult<Value<'_>>;
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Reader,
    Writer,
}

/// Every call blocks.
pub(super) trait Driver: Send {
    /// `each` may make queries of its own.
    fn query(&self, query: &str, params: &[Value], each: EachRow) -> StoreResult<()>;

    /// For more rows than fit in memory. `each` may not use this connection.
    fn stream(&self, query: &str, each: EachRow) -> StoreResult<()>;

    /// Returns how many rows it changed.
    fn execute(&self, query: &str, params: &[Value]) -> StoreResult<usize>;

    /// It may wait to be sent with the next call, which then reports its failure.
    fn queue(&self, query: &str, params: Vec<Value>) -> StoreResult<()>;

    /// Sends what is queued, and waits for it.
    fn flush(&self) -> StoreResult<()>;

    /// Makes a query once for each set. `each` may not use this connection.
    fn query_each(&self, query: &str, sets: Sets, each: EachRowOfSet) -> StoreResult<()>;

    /// Queues a statement once for each set.
    fn queue_each(&self, query: &str, sets: Sets) -> StoreResult<()>;

    /// Begins a transaction in which every query sees the same commits.
    fn begin_reading(&self) -> StoreResult<()>;

    /// Begins a transaction once no other that writes is under way, on any server.
    fn begin_writing(&self) -> StoreResult<()>;

    /// False once it is known to be of no more use.
    fn is_open(&self) -> bool;

    fn has_table(&self, name: &str) -> StoreResult<bool>;

    /// For a copy, whose statements take as long as its tables are large.
    fn lift_time_limits(&self) -> StoreResult<()> {
        Ok(())
    }

    /// Keeps all others from writing until it is closed. False if a server has the database open.
    fn take_for_itself(&self) -> StoreResult<bool>;

    /// The highest id that a table has ever given, if that is kept apart from its rows; or 0.
    fn last_id(&self, table: &str) -> StoreResult<i64>;

    /// Has a table's next id be above `last`, and above those of its rows.
    fn skip_ids(&self, table: &str, last: i64) -> StoreResult<()>;
}
