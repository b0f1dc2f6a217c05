use reprise_client::{Error, StoreError};

pub(crate) type Result<T> = std::result::Result<T, RepriseError>;

/// Why a call failed. The text names the cause.
#[derive(Debug, thiserror::Error, uniffi::Error)]
#[uniffi(flat_error)]
pub enum RepriseError {
    /// An argument makes no sense, such as a mistyped address.
    #[error("{0}")]
    InvalidInput(String),
    /// What was asked cannot be done, as when a message is too large or the outbox is full.
    #[error(transparent)]
    Refused(Error),
    /// The store was made with another key.
    #[error(transparent)]
    WrongKey(Error),
    /// Another client has the folder open.
    #[error(transparent)]
    InUse(Error),
    /// The disk is full, or the store has reached its quota.
    #[error(transparent)]
    Full(Error),
    /// The store failed in another way.
    #[error(transparent)]
    Store(Error),
    /// The one error after which a message may yet go out. Sending again under its key is safe.
    #[error(transparent)]
    InDoubt(Error),
    /// A file of the app's or a socket failed.
    #[error(transparent)]
    Io(Error),
    /// The client is shut down, or the link is detached.
    #[error("{0}")]
    Closed(String),
}

impl From<Error> for RepriseError {
    fn from(error: Error) -> Self {
        match error {
            Error::NotAnotherDevice => Self::InvalidInput(error.to_string()),
            Error::Store(StoreError::WrongKey) => Self::WrongKey(error),
            Error::Store(StoreError::InUse(_)) => Self::InUse(error),
            Error::Store(StoreError::Full) => Self::Full(error),
            Error::Store(_) => Self::Store(error),
            Error::InDoubt(_) => Self::InDoubt(error),
            Error::Io { .. } => Self::Io(error),
            Error::Closed => Self::Closed(error.to_string()),
            _ => Self::Refused(error),
        }
    }
}
