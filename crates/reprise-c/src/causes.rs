//! The status of each of the libraries' errors.

use reprise_client::{Error, StoreError, games};
use reprise_replay::{FileError, ModuleError, PlayError, Reason, SandboxError};

use crate::{failure::Failure, header};

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::Store(StoreError::WrongKey) => header::WRONG_KEY,
            Error::Store(StoreError::InUse(_)) => header::IN_USE,
            Error::Store(StoreError::Full) | Error::Refused(_) => header::FULL,
            Error::Store(_) | Error::InDoubt(_) => header::STORE_FAILED,
            _ => header::INTERNAL,
        };
        Self::new(status, error)
    }
}

impl From<games::Error> for Failure {
    fn from(error: games::Error) -> Self {
        let status = match error {
            games::Error::Client(error) => return error.into(),
            games::Error::Unreachable(_) => header::UNREACHABLE,
            games::Error::Server { .. } => header::SERVER_REFUSED,
            games::Error::TapeFull(_) => header::FULL,
            _ => header::INVALID_INPUT,
        };
        Self::new(status, error)
    }
}

impl From<PlayError> for Failure {
    fn from(error: PlayError) -> Self {
        let status = match &error {
            PlayError::Misuse(_) => header::INVALID_INPUT,
            PlayError::TapeFull(_) => header::FULL,
            PlayError::Module(it) if it.reason == Reason::WorkerFailed => header::INTERNAL,
            PlayError::Module(_) => header::MODULE_FAILED,
        };
        Self::new(status, error)
    }
}

impl From<FileError> for Failure {
    fn from(error: FileError) -> Self {
        Self::invalid(error)
    }
}

impl From<ModuleError> for Failure {
    fn from(error: ModuleError) -> Self {
        Self::new(header::MODULE_FAILED, error)
    }
}

impl From<SandboxError> for Failure {
    fn from(error: SandboxError) -> Self {
        Self::new(header::INTERNAL, error)
    }
}
