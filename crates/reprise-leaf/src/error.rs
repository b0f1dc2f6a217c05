use reprise_courier::{AnswerError, SendError};

use crate::Rebuff;

/// Why a leaf's call failed, given how its store does.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error<E> {
    /// The outbox would not take a message, or its recipient is not a paired phone.
    #[error("the message was refused: {0}")]
    Refused(#[from] SendError),
    /// An answer was not taken.
    #[error(transparent)]
    Answer(#[from] AnswerError),
    /// A date was not taken.
    #[error(transparent)]
    Date(#[from] Rebuff),
    /// The store failed. A message was not queued; any other call may have taken effect, and can be
    /// made again.
    #[error("{0}")]
    Store(E),
    /// A write failed, and the store could not be read afterwards. The message may yet go out.
    #[error("it is not known whether the message was stored: {0}")]
    InDoubt(E),
}
