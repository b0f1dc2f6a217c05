//! A server's database, reached past the server, in the SQL that SQLite and PostgreSQL share.

use std::{env, path::Path};

use anyhow::{Context, Result};
use scratch_postgres::Postgres;
use tokio_postgres::NoTls;

/// On a disk, as `/tmp` may not be, and open to the user that PostgreSQL runs as.
pub const ON_DISK: &str = "/var/tmp";

pub enum Database {
    Sqlite(rusqlite::Connection),
    Postgres(tokio_postgres::Client),
}

impl Database {
    /// Takes what `--database` does.
    pub async fn open(name: &str) -> Result<Self> {
        if !name.starts_with("postgres://") {
            return Ok(Self::Sqlite(rusqlite::Connection::open(name)?));
        }
        let (client, connection) = tokio_postgres::connect(name, NoTls).await?;
        tokio::spawn(connection);
        Ok(Self::Postgres(client))
    }

    pub async fn execute(&self, statements: &str) -> Result<()> {
        match self {
            Self::Sqlite(connection) => connection.execute_batch(statements)?,
            Self::Postgres(client) => client.batch_execute(statements).await?,
        }
        Ok(())
    }
}

/// A PostgreSQL server in a new folder inside `parent`. It has its default settings, and so syncs
/// every commit, but for the lines in `settings`.
pub fn start_postgres(parent: &Path, settings: &str) -> Result<Postgres> {
    let programs = env::var_os("POSTGRES_BIN").context("run this through `cargo xtask`")?;
    let mut postgres = Postgres::create(programs.as_ref(), parent, settings)?;
    postgres.resume()?;
    Ok(postgres)
}
