//! Which database is meant, and how it is opened.

use std::{fmt, path::PathBuf};

use super::{Sql, StoreError, StoreResult, driver::Role, postgres, release, sqlite, transfer};

pub(super) enum Database {
    Sqlite(PathBuf),
    Postgres(Box<postgres::Address>),
}

impl Database {
    pub fn parse(text: &str) -> StoreResult<Self> {
        let Some((scheme, rest)) = text.split_once("://") else {
            if ["host=", "dbname=", "password="].iter().any(|keyword| text.contains(keyword)) {
                return Err(StoreError::new("give PostgreSQL's address as a postgres:// URL"));
            }
            return Ok(Self::Sqlite(text.strip_prefix("sqlite:").unwrap_or(text).into()));
        };
        match scheme.to_ascii_lowercase().as_str() {
            "sqlite" => Ok(Self::Sqlite(rest.into())),
            "postgres" | "postgresql" => Ok(Self::Postgres(postgres::Address::parse(rest)?.into())),
            // The rest of a URL may hold a password.
            _ => Err(StoreError::new(format!(
                "{scheme} databases are not supported; give a SQLite file or a postgres:// URL"
            ))),
        }
    }

    pub fn connect(&self, role: Role) -> StoreResult<Sql> {
        let connect = || {
            Ok(Sql(match self {
                Self::Sqlite(path) => Box::new(sqlite::connect(path, role)?),
                Self::Postgres(address) => Box::new(postgres::Connection::open(address, role)?),
            }))
        };
        connect().map_err(|error| self.cannot_open(error))
    }

    /// Connects a reader if a server has made it, for commands that must not make one by a slip.
    pub fn open_existing(&self) -> StoreResult<Sql> {
        self.refuse_backup()?;
        if !matches!(self, Self::Sqlite(path) if !path.exists()) {
            let sql = self.connect(Role::Reader)?;
            if release::migration_of(&sql).map_err(|error| self.cannot_open(error))?.is_some() {
                return Ok(sql);
            }
        }
        let hint = "name the server's with --database or --config";
        Err(StoreError::new(format!("there is no database at {self}; {hint}")))
    }

    /// Makes it or brings it up to date, and connects a writer.
    pub fn migrate(&self) -> StoreResult<Sql> {
        self.refuse_backup()?;
        let migrate = || match self {
            Self::Sqlite(path) => sqlite::migrate(path),
            Self::Postgres(address) => postgres::migrate(address),
        };
        migrate().map_err(|error| self.cannot_open(error))?;
        let writer = self.connect(Role::Writer)?;
        release::sign(&writer)?;
        Ok(writer)
    }

    /// SQLite would open it, and the first write would spoil its checksum.
    fn refuse_backup(&self) -> StoreResult<()> {
        match self {
            Self::Sqlite(path) if transfer::is_backup(path) => {
                let why = "it is a backup; `reprise restore` makes a database of it";
                Err(self.cannot_open(StoreError::new(why)))
            }
            _ => Ok(()),
        }
    }

    pub fn cannot_open(&self, error: StoreError) -> StoreError {
        StoreError::new(format!("cannot open the database {self}: {error}"))
    }
}

/// Never shows a password.
impl fmt::Display for Database {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Sqlite(path) => path.display().fmt(formatter),
            Self::Postgres(address) => address.fmt(formatter),
        }
    }
}
