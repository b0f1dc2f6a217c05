//! The schema, as a copy needs it. It is read from SQLite's migrations, so no table is forgotten.

use crate::store::{Sql, StoreError, StoreResult, sqlite};

pub(super) struct Table {
    pub name: String,
    pub columns: Vec<String>,
    /// Whether the database numbers its rows.
    pub has_ids: bool,
    parents: Vec<String>,
}

/// Each comes after those that it refers to.
pub(super) fn all() -> StoreResult<Vec<Table>> {
    let sql = Sql(Box::new(sqlite::empty_schema()?));
    let mut left = sql.all(
        "SELECT name FROM sqlite_schema WHERE type = 'table'
         AND name NOT IN ('last_release', 'refinery_schema_history', 'sqlite_sequence')",
        &[],
        |row| Table::read(&sql, row.take()?),
    )?;
    let mut ordered: Vec<Table> = Vec::new();
    while !left.is_empty() {
        let is_placed = |name: &String| ordered.iter().any(|table| table.name == *name);
        let next = left.iter().position(|table| table.parents.iter().all(is_placed));
        let next = next.ok_or_else(|| StoreError::new("some tables refer to each other"))?;
        ordered.push(left.remove(next));
    }
    Ok(ordered)
}

impl Table {
    fn read(sql: &Sql, name: String) -> StoreResult<Self> {
        let names = |query| sql.all(query, &[&name], |row| row.take());
        let columns = names("SELECT name FROM pragma_table_info($1)")?;
        let ids =
            names("SELECT name FROM pragma_table_info($1) WHERE name = 'id' AND type = 'INTEGER'")?;
        let parents =
            names(r#"SELECT "table" FROM pragma_foreign_key_list($1) WHERE "table" <> $1"#)?;
        Ok(Self { has_ids: !ids.is_empty(), name, columns, parents })
    }
}
