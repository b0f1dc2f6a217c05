//! Queries in the SQL that SQLite and PostgreSQL share: `$1` placeholders, `ON CONFLICT`,
//! `RETURNING` and row values.

use serde::de::DeserializeOwned;

use super::{
    StoreError, StoreResult,
    driver::{Cells, Driver},
    value::{Column, Json, Param, Params, Value},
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
        value.ok_or_else(|| no_row(query))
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

    /// [Runs](Self::run) an `INSERT … VALUES (…)` or an `UPDATE` for each set of parameters.
    ///
    /// PostgreSQL gets one statement for them all, so no two may change the same row, nor one read
    /// what another changes. There may be no subquery or call in `VALUES` or before `WHERE`.
    pub fn run_each(
        &self,
        query: &'static str,
        mut sets: impl Iterator<Item = Params>,
    ) -> StoreResult<()> {
        self.0.queue_each(query, &mut sets)
    }

    /// The rows of a `SELECT` or an `UPDATE … RETURNING`, [for each](Self::run_each) set.
    pub fn all_each<T>(
        &self,
        query: &'static str,
        sets: impl Iterator<Item = Params>,
        mut read: impl FnMut(&mut Row) -> StoreResult<T>,
    ) -> StoreResult<Vec<Vec<T>>> {
        let sets: Vec<_> = sets.collect();
        let mut found: Vec<_> = sets.iter().map(|_| Vec::new()).collect();
        self.0.query_each(query, &mut sets.into_iter(), &mut |set, cells| {
            read(&mut Row { cells, taken: 0 }).map(|item| found[set].push(item))
        })?;
        Ok(found)
    }

    pub fn optional_each<T>(
        &self,
        query: &'static str,
        sets: impl Iterator<Item = Params>,
        read: impl FnMut(&mut Row) -> StoreResult<T>,
    ) -> StoreResult<Vec<Option<T>>> {
        Ok(self.all_each(query, sets, read)?.into_iter().map(|mut rows| rows.pop()).collect())
    }

    pub fn value_each<T: Column>(
        &self,
        query: &'static str,
        sets: impl Iterator<Item = Params>,
    ) -> StoreResult<Vec<T>> {
        let values = self.optional_each(query, sets, |row| row.take())?;
        values.into_iter().map(|value| value.ok_or_else(|| no_row(query))).collect()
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

fn no_row(query: &str) -> StoreError {
    StoreError::new(format!("no row for: {query}"))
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
