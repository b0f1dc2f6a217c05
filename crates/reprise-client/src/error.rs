use std::{io, sync::Arc};

use crate::{AnswerError, GroupError, LeafError, SendError, StoreError};

/// What a client's calls return.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The outbox would not take a message.
    #[error("the message was refused: {0}")]
    Refused(#[from] SendError),
    /// An answer was not taken.
    #[error(transparent)]
    Answer(#[from] AnswerError),
    /// A group was left as it was.
    #[error(transparent)]
    Group(#[from] GroupError),
    /// A leaf was not paired, or did not answer.
    #[error(transparent)]
    Leaf(#[from] LeafError),
    /// The store failed.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// A write failed, and the store could not be read afterwards. It is the one error after which
    /// a message may yet go out; sending again under the same [key](crate::Message::key) is safe.
    #[error("it is not known whether the message was stored: {0}")]
    InDoubt(StoreError),
    /// Something outside the store failed: a file of the app's, a socket, or starting a thread.
    #[error("cannot {action}: {cause}")]
    Io {
        /// What was being done.
        action: String,
        /// What the system said.
        cause: Arc<io::Error>,
    },
    /// The message came without a file, or has been confirmed.
    #[error("the message has no file, or has been confirmed")]
    NoFile,
    /// A link was asked for to this client itself, or to what is no device's address.
    #[error("a link must lead to another device's address")]
    NotAnotherDevice,
    /// As many peers as are allowed are in the middle of exchanges.
    #[error("too many peers are exchanging packets at once")]
    TooManyPeers,
    /// The telemetry in the config does not declare the client's events.
    #[error("the telemetry's schema must start from `Client::telemetry_schema()`")]
    TelemetrySchema,
    /// The client is closed.
    #[error("the client is closed")]
    Closed,
}

impl Error {
    pub(crate) fn io(action: impl Into<String>, cause: io::Error) -> Self {
        Self::Io { action: action.into(), cause: Arc::new(cause) }
    }
}
