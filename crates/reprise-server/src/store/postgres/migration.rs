use std::{error::Error, iter};

use tokio_postgres::error::{DbError, SqlState};

use super::{Address, Connection, WRITERS_LOCK};
use crate::store::{Sql, StoreError, StoreResult, driver::Role, release};

mod schema {
    refinery::embed_migrations!("migrations/postgres");
}

/// The first with `idle_session_timeout`.
const OLDEST_VERSION: i64 = 14_00_00;

/// Of servers that start together, one migrates while the others wait for its lock.
pub(in crate::store) fn migrate(address: &Address) -> StoreResult<()> {
    let migrations = schema::migrations::runner().set_grouped(true);
    let reader = Sql(Box::new(Connection::open(address, Role::Reader)?));
    check_settings(&reader)?;
    release::refuse_newer(&reader, &migrations)?;

    // The lock is the session's, since the runner has transactions of its own.
    let lock = format!(
        "SET lock_timeout = 0; SET statement_timeout = 0; SET idle_session_timeout = '10s';
         SELECT pg_advisory_lock({WRITERS_LOCK})"
    );
    Connection::open(address, Role::Writer)?.with_client(async |client| {
        client.batch_execute(&lock).await?;
        migrations.run_async(client).await.map_err(|error| explained(&error))?;
        Ok(client.batch_execute("SELECT pg_advisory_unlock_all()").await?)
    })
}

fn explained(error: &(dyn Error + 'static)) -> StoreError {
    let mut causes = iter::successors(Some(error), |&error| error.source());
    match causes.find_map(|cause| cause.downcast_ref::<DbError>()) {
        Some(refusal) if *refusal.code() == SqlState::INSUFFICIENT_PRIVILEGE => {
            let remedy = "the role must own the database and its tables";
            StoreError::new(format!("{}; {remedy}", refusal.message()))
        }
        _ => StoreError::with_sources(error),
    }
}

fn check_settings(sql: &Sql) -> StoreResult<()> {
    let setting = |name: &str| sql.value::<String>("SELECT current_setting($1)", &[&name]);
    if setting("server_version_num")?.parse().is_ok_and(|version: i64| version < OLDEST_VERSION) {
        return Err(StoreError::new("PostgreSQL 14 or later is needed"));
    }
    if setting("server_encoding")? != "UTF8" {
        return Err(StoreError::new("its encoding must be UTF8, to hold names in any script"));
    }
    if setting("fsync")? == "off" {
        tracing::warn!("PostgreSQL has fsync off, so a power cut can lose what was acknowledged");
    }
    Ok(())
}
