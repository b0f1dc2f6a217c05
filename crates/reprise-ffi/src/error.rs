use reprise_client::{Error, StoreError, games, telemetry};

pub(crate) type Result<T> = std::result::Result<T, RepriseError>;

/// Why a call failed. The text names the cause.
#[derive(Debug, thiserror::Error, uniffi::Error)]
#[uniffi(flat_error)]
pub enum RepriseError {
    /// An argument makes no sense, such as a mistyped address.
    #[error("{0}")]
    InvalidInput(String),
    /// What was asked cannot be done, as when a message is too large or the outbox is full.
    #[error("{0}")]
    Refused(String),
    /// The store was made with another key.
    #[error("{0}")]
    WrongKey(String),
    /// Another client has the folder open.
    #[error("{0}")]
    InUse(String),
    /// The disk is full, or the store has reached its quota.
    #[error("{0}")]
    Full(String),
    /// The store failed in another way.
    #[error("{0}")]
    Store(String),
    /// The one error after which a message may yet go out. Sending again under its key is safe.
    #[error("{0}")]
    InDoubt(String),
    /// A file of the app's or a socket failed.
    #[error("{0}")]
    Io(String),
    /// The client is shut down, or the link is detached.
    #[error("{0}")]
    Closed(String),
    /// There was no answer, or one that is not a Reprise server's.
    #[error("{0}")]
    Unreachable(String),
    /// The server answered with an error, whose code is in the text.
    #[error("{0}")]
    Server(String),
}

impl From<Error> for RepriseError {
    fn from(error: Error) -> Self {
        let kind = match error {
            Error::NotAnotherDevice => Self::InvalidInput,
            Error::Store(StoreError::WrongKey) => Self::WrongKey,
            Error::Store(StoreError::InUse(_)) => Self::InUse,
            Error::Store(StoreError::Full) => Self::Full,
            Error::Store(_) => Self::Store,
            Error::InDoubt(_) => Self::InDoubt,
            Error::Io { .. } => Self::Io,
            Error::Closed => Self::Closed,
            _ => Self::Refused,
        };
        kind(error.to_string())
    }
}

impl From<games::Error> for RepriseError {
    fn from(error: games::Error) -> Self {
        let kind = match error {
            games::Error::Client(error) => return error.into(),
            games::Error::Unreachable(_) => Self::Unreachable,
            games::Error::Server { .. } => Self::Server,
            games::Error::InvalidInput(_) => Self::InvalidInput,
            games::Error::AlreadyOpen => Self::InUse,
            _ => Self::Refused,
        };
        kind(error.to_string())
    }
}

impl From<telemetry::Error> for RepriseError {
    fn from(error: telemetry::Error) -> Self {
        let kind = match error {
            telemetry::Error::InvalidIngest(_) => Self::InvalidInput,
            telemetry::Error::InUse => Self::InUse,
            telemetry::Error::Closed => Self::Closed,
            _ => Self::Store,
        };
        kind(error.to_string())
    }
}

impl From<telemetry::SchemaError> for RepriseError {
    fn from(error: telemetry::SchemaError) -> Self {
        Self::InvalidInput(error.to_string())
    }
}
