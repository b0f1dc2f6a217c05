use std::{error::Error, iter};

pub(crate) type StoreResult<T> = Result<T, StoreError>;

/// The database failed. What was asked of it may or may not have happened.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct StoreError(String);

impl StoreError {
    pub(crate) fn new(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }

    /// For an error whose own text says only what kind it is.
    pub(super) fn with_sources(error: &dyn Error) -> Self {
        let causes = iter::successors(Some(error), |&error| error.source());
        Self(causes.map(ToString::to_string).collect::<Vec<_>>().join(": "))
    }
}
