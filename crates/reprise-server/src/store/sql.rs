//! Queries in the SQL that SQLite and PostgreSQL share: `$1` placeholders, `ON CONFLICT`,
//! `RETURNING` and row values.

use serde::de::DeserializeOwned;

use super::{
    StoreError, StoreResult,
    driver::{Cells, Driver},
    value::{Column, Json, Param, Value},
};

/// One connection.
pub(crate) struct Sql(pub(super) Box<dyn Driver>);

impl Sql {
    /// Makes a change without waiting for it. If it fails, so does a later call or the transaction.
    pub fn run(&self, query: &'static str, params: &[&dyn Param]) -> StoreResult<()> {
        self.0.queue(query, values(params)?)
    }

    /// Returns how many rows it changed.
    pub fn execute(&self, query: &'static str, params: &[&dyn Param]) -> StoreResult<usize> {
        self.0.execute(query, &values(params)?)
    }

    /// [Runs](Self::run) `INSERT INTO {into} VALUES … {ending}` for many rows of numbers. If
    /// `ending` updates a row, no two may have the same key.
    pub fn insert_each<const N: usize>(
        &self,
        into: &'static str,
        ending: &'static str,
        rows: impl Iterator<Item = [i64; N]>,
    ) -> StoreResult<()> {
        self.0.insert(into, ending, N, &rows.flatten().map(Value::Integer).collect::<Vec<_>>())
    }

    /// For a query that gives one row or none.
    pub fn optional<T>(
        &self,
        query: &'static str,
        params: &[&dyn Param],
        read: impl FnMut(&mut Row) -> StoreResult<T>,
    ) -> StoreResult<Option<T>> {
        Ok(self.all(query, params, read)?.pop())
    }

    /// For a query that always gives one value.
    pub fn value<T: Column>(&self, query: &'static str, params: &[&dyn Param]) -> StoreResult<T> {
        let value = self.optional(query, params, |row| row.take())?;
        value.ok_or_else(|| StoreError::new(format!("no row for: {query}")))
    }

    pub fn all<T>(
        &self,
        query: &'static str,
        params: &[&dyn Param],
        mut read: impl FnMut(&mut Row) -> StoreResult<T>,
    ) -> StoreResult<Vec<T>> {
        let mut found = Vec::new();
        self.0.query(query, &values(params)?, &mut |cells| {
            read(&mut Row { cells, taken: 0 }).map(|item| found.push(item))
        })?;
        Ok(found)
    }

    /// After an error the transaction is still open, so the connection must be closed.
    pub(super) fn in_snapshot<T>(
        &self,
        queries: impl FnOnce(&Self) -> StoreResult<T>,
    ) -> StoreResult<T> {
        self.0.begin_reading()?;
        let found = queries(self)?;
        self.execute("COMMIT", &[]).map(|_| found)
    }
}

fn values<'a>(params: &[&'a dyn Param]) -> StoreResult<Vec<Value<'a>>> {
    params.iter().map(|&param| param.value()).collect()
}

/// Gives up its columns from left to right.
pub(crate) struct Row<'a> {
    cells: &'a dyn Cells,
    taken: usize,
}

impl Row<'_> {
    pub fn take<T: Column>(&mut self) -> StoreResult<T> {
        self.taken += 1;
        T::read(self.cells.cell(self.taken - 1)?)
    }

    pub fn take_json<T: DeserializeOwned>(&mut self) -> StoreResult<T> {
        self.take().map(|Json(value)| value)
    }
}
