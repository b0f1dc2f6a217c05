use std::io;

use reprise_telemetry::NewerFormat;

/// Why telemetry could not be set up, or could not write. Emitting never fails.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The server's address or the app's key cannot be used.
    #[error("{0}")]
    InvalidIngest(&'static str),
    /// Another process, or another [`Telemetry`](super::Telemetry), has the folder open.
    #[error("the telemetry store is in use")]
    InUse,
    /// The store is from a later release.
    #[error(transparent)]
    NewerFormat(#[from] NewerFormat),
    /// The disk failed, or the system gave no thread or no randomness.
    #[error("telemetry failed: {0}")]
    System(String),
    /// It has been closed.
    #[error("telemetry is closed")]
    Closed,
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(rusqlite::ErrorCode::DatabaseBusy) => Self::InUse,
            _ => Self::System(error.to_string()),
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::System(error.to_string())
    }
}
