use std::time::Duration;

/// What the games layer's calls return.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The client failed: its store, its outbox, or it is closed.
    #[error(transparent)]
    Client(#[from] crate::Error),
    /// There was no answer, or one that is not a Reprise server's, such as a captive portal's.
    #[error("the server cannot be reached: {0}")]
    Unreachable(String),
    /// The server answered with an error.
    #[error("the server answered {code}: {detail}")]
    Server {
        /// The HTTP status.
        status: u16,
        /// The stable name, such as `game_not_found`.
        code: String,
        /// The cause, in words.
        detail: String,
        /// How long it asked to be left alone; zero if it did not say.
        retry_after: Duration,
    },
    /// An argument can never work.
    #[error("{0}")]
    InvalidInput(String),
    /// The run has as many frames as its game or its room in the outbox allows.
    #[error("the tape is full at {0} frames")]
    TapeFull(u32),
    /// The run has been submitted or discarded.
    #[error("the run has ended")]
    RunEnded,
    /// Another player cannot sign in until this many runs have a verdict, or are cancelled.
    #[error("the present player has runs without a verdict: {0}")]
    RunsWaiting(usize),
    /// The client already has a [`Games`](super::Games).
    #[error("games are already open on this client")]
    AlreadyOpen,
}

impl Error {
    /// The server's code, if it was the server that said no.
    pub fn code(&self) -> Option<&str> {
        match self {
            Self::Server { code, .. } => Some(code),
            _ => None,
        }
    }

    pub(super) fn retry_after(&self) -> Duration {
        match self {
            Self::Server { retry_after, .. } => *retry_after,
            _ => Duration::ZERO,
        }
    }

    pub(super) fn is_no_such_version(&self) -> bool {
        matches!(self.code(), Some("game_not_found" | "version_not_found" | "not_found"))
    }
}
