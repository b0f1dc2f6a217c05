/// Why a run has no result.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{detail}")]
pub struct Rejection {
    /// The kind of fault.
    pub reason: Reason,
    /// The cause, in words for the game's maker.
    pub detail: String,
}

/// The ways in which verifying can fail.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    /// The submission's shape is wrong for this game.
    InvalidInput,
    /// The tape is not canonical base64, or has unused bits set.
    InvalidEncoding,
    /// The tape is not the one that the digest names.
    HashMismatch,
    /// The module trapped or called an import.
    Trapped,
    /// The module used more fuel than the manifest allows.
    OutOfFuel,
    /// The game ended before the tape did.
    FramesAfterEnd,
    /// The module computed other stats than the client saw.
    ResultMismatch,
    /// The wall-clock backstop passed. The run may be good.
    TimedOut,
    /// The host could not run the module. The run may be good.
    WorkerFailed,
}

impl Reason {
    /// The name that the contract gives it.
    pub const fn code(self) -> &'static str {
        match self {
            Self::InvalidInput => "invalid_input",
            Self::InvalidEncoding => "invalid_encoding",
            Self::HashMismatch => "hash_mismatch",
            Self::Trapped => "trapped",
            Self::OutOfFuel => "out_of_fuel",
            Self::FramesAfterEnd => "frames_after_end",
            Self::ResultMismatch => "result_mismatch",
            Self::TimedOut => "timed_out",
            Self::WorkerFailed => "worker_failed",
        }
    }

    pub(crate) fn because(self, detail: impl ToString) -> Rejection {
        Rejection { reason: self, detail: detail.to_string() }
    }
}
