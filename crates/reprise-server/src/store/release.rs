//! Which release a database belongs to. Both databases number their migrations alike.

use refinery::{Migration, Runner};

use super::{Sql, StoreError, StoreResult};

const THIS_RELEASE: &str = env!("CARGO_PKG_VERSION");

/// The last that was applied.
pub(super) fn migration_of(sql: &Sql) -> StoreResult<Option<i64>> {
    if !sql.0.has_table("refinery_schema_history")? {
        return Ok(None);
    }
    sql.value("SELECT max(version) FROM refinery_schema_history", &[])
}

fn last_of(migrations: &Runner) -> Option<i64> {
    migrations.get_migrations().iter().map(Migration::version).max().map(Into::into)
}

pub(super) fn refuse_newer(sql: &Sql, known: &Runner) -> StoreResult<()> {
    if migration_of(sql)? > last_of(known) {
        let theirs = name_of(sql)?;
        return Err(StoreError::new(format!(
            "it is from a newer release, Reprise {theirs}, and this is {THIS_RELEASE}; \
             use that release, or restore a backup from before it"
        )));
    }
    Ok(())
}

pub(super) fn refuse_other(sql: &Sql, known: &Runner) -> StoreResult<()> {
    if migration_of(sql)? < last_of(known) {
        let theirs = name_of(sql)?;
        return Err(StoreError::new(format!(
            "it is from an older release, Reprise {theirs}; use that one, or serve it once with this"
        )));
    }
    refuse_newer(sql, known)
}

fn name_of(sql: &Sql) -> StoreResult<String> {
    sql.value("SELECT name FROM last_release", &[])
}

/// Leaves this release's name for an older one to read.
pub(super) fn sign(sql: &Sql) -> StoreResult<()> {
    if name_of(sql)? != THIS_RELEASE {
        sql.execute("UPDATE last_release SET name = $1", &[&THIS_RELEASE])?;
    }
    Ok(())
}
