use mls_rs::error::MlsError;

/// Why something that a peer sent was not taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, thiserror::Error)]
#[allow(missing_docs)]
pub enum Refusal {
    #[error("it is damaged, or of an unknown version")]
    Malformed,
    #[error("it was altered on the way, or is not from whom it claims")]
    Forged,
    #[error("the control frame has been seen before")]
    Replayed,
    #[error("the control frame is older than a message may live, or a clock is wrong")]
    Stale,
    #[error("the control frame is from the future, so one of the two clocks is wrong")]
    AheadOfClock,
    #[error("the key package has expired, or a clock is wrong")]
    KeyPackageExpired,
    #[error("the key package is not valid yet, so one of the two clocks is wrong")]
    KeyPackageNotYetValid,
    #[error("the key package has been used, or is not this device's")]
    KeyPackageUnknown,
    #[error("the key of this message has been used or deleted")]
    KeyGone,
    #[error("the two ends no longer share this conversation")]
    OutOfStep,
    #[error("its sender is not in the group")]
    NotAMember,
    #[error("it breaks a rule of MLS")]
    Invalid,
}

impl Refusal {
    pub(crate) fn of(error: MlsError) -> Self {
        match error {
            MlsError::SerializationError(_) => Self::Malformed,
            MlsError::InvalidSignature => Self::Forged,
            MlsError::InvalidLifetime { not_before, timestamp, .. } if timestamp < not_before => {
                Self::KeyPackageNotYetValid
            }
            MlsError::InvalidLifetime { .. } => Self::KeyPackageExpired,
            MlsError::KeyMissing(_) => Self::KeyGone,
            MlsError::InvalidFutureGeneration(_)
            | MlsError::InvalidEpoch
            | MlsError::EpochNotFound
            | MlsError::GroupIdMismatch => Self::OutOfStep,
            _ => Self::Invalid,
        }
    }
}
