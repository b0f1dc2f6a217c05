//! Queries in the SQL that SQLite and PostgreSQL share: `$1` placeholders, `ON CONFLICT`,
//! `RETURNING` and row values, over the few types that both store alike.

use rusqlite::{
    CachedStatement, Connection, ToSql,
    types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef},
};
use serde::{Serialize, de::DeserializeOwned};

use super::{StoreError, StoreResult};

/// SQLite numbers these in their order of appearance, so they are bound by name.
const PLACEHOLDERS: [&str; 14] =
    ["$1", "$2", "$3", "$4", "$5", "$6", "$7", "$8", "$9", "$10", "$11", "$12", "$13", "$14"];

pub(crate) struct Sql<'a>(pub(super) &'a Connection);

impl Sql<'_> {
    /// Returns how many rows it changed.
    pub fn execute(&self, query: &'static str, params: &[&dyn Param]) -> StoreResult<usize> {
        Ok(self.prepare(query, params)?.raw_execute()?)
    }

    /// Runs one statement for each set of numbers, at the cost of finding it once.
    pub fn execute_each<const N: usize>(
        &self,
        query: &'static str,
        sets: impl Iterator<Item = [i64; N]>,
    ) -> StoreResult<()> {
        let mut statement = self.0.prepare_cached(query)?;
        let mut indexes = [0; N];
        for (index, placeholder) in indexes.iter_mut().zip(PLACEHOLDERS) {
            *index = statement.parameter_index(placeholder)?.unwrap_or_default();
        }
        for set in sets {
            for (index, number) in indexes.into_iter().zip(set) {
                statement.raw_bind_parameter(index, number)?;
            }
            statement.raw_execute()?;
        }
        Ok(())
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
        let mut statement = self.prepare(query, params)?;
        statement.raw_query().and_then(|row| read(&mut Row { row, taken: 0 })).collect()
    }

    fn prepare(&self, query: &str, params: &[&dyn Param]) -> StoreResult<CachedStatement<'_>> {
        let mut statement = self.0.prepare_cached(query)?;
        debug_assert!(params.len() == statement.parameter_count(), "{query}");
        for (placeholder, &param) in PLACEHOLDERS.into_iter().zip(params) {
            statement.raw_bind_parameter(placeholder, param as &dyn ToSql)?;
        }
        Ok(statement)
    }
}

/// Gives up its columns from left to right.
pub(crate) struct Row<'a> {
    row: &'a rusqlite::Row<'a>,
    taken: usize,
}

impl Row<'_> {
    pub fn take<T: Column>(&mut self) -> StoreResult<T> {
        self.taken += 1;
        Ok(self.row.get(self.taken - 1)?)
    }

    pub fn take_json<T: DeserializeOwned>(&mut self) -> StoreResult<T> {
        self.take().map(|Json(value)| value)
    }
}

pub(crate) trait Param: ToSql {}
impl Param for bool {}
impl Param for i64 {}
impl Param for u32 {}
impl Param for &str {}
impl Param for String {}
impl Param for &[u8] {}
impl Param for Vec<u8> {}
impl Param for [u8; 32] {}
impl<T: Serialize> Param for Json<T> {}
impl<T: Param> Param for Option<T> {}

pub(crate) trait Column: FromSql {}
impl Column for bool {}
impl Column for i64 {}
impl Column for u32 {}
impl Column for String {}
impl Column for Vec<u8> {}
impl Column for [u8; 32] {}
impl<T: DeserializeOwned> Column for Json<T> {}
impl<T: Column> Column for Option<T> {}

/// A value that is stored as JSON text.
pub(crate) struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        let text = serde_json::to_string(&self.0);
        text.map(Into::into).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}
