//! A server's database, reached past the server, in the SQL that SQLite and PostgreSQL share.

use std::{array, env, path::Path};

use anyhow::{Context, Result};
use rusqlite::types::ValueRef;
use scratch_postgres::Postgres;
use tokio_postgres::{NoTls, SimpleQueryMessage};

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

    /// Each column is text or an integer, and comes as text.
    pub async fn rows<const N: usize>(&self, query: &str) -> Result<Vec<[String; N]>> {
        match self {
            Self::Sqlite(connection) => {
                let text = |row: &rusqlite::Row, at| match row.get_ref(at) {
                    Ok(ValueRef::Integer(number)) => number.to_string(),
                    _ => row.get(at).unwrap_or_default(),
                };
                let mut query = connection.prepare(query)?;
                let rows = query.query_map([], |row| Ok(array::from_fn(|at| text(row, at))))?;
                Ok(rows.collect::<Result<_, _>>()?)
            }
            Self::Postgres(client) => {
                let texts = |message| {
                    let SimpleQueryMessage::Row(row) = message else { return None };
                    Some(array::from_fn(|at| row.get(at).unwrap_or_default().into()))
                };
                Ok(client.simple_query(query).await?.into_iter().filter_map(texts).collect())
            }
        }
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
