use strum::{EnumIter, IntoStaticStr};
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, frame::coding::CloseCode};

use crate::StoreError;

/// Why a connection ended. Its name is the close frame's reason, and a label in the metrics.
#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Ending {
    /// The device hung up, or stopped reading.
    Gone,
    Silent,
    Stopping,
    LoginTimeout,
    BadLogin,
    Malformed,
    TooLarge,
    Busy,
    Unavailable,
}

impl Ending {
    pub fn close_frame(self) -> CloseFrame {
        let code = match self {
            Self::Gone => CloseCode::Normal,
            Self::Stopping => CloseCode::Away,
            Self::Malformed => CloseCode::Protocol,
            Self::Silent | Self::LoginTimeout | Self::BadLogin => CloseCode::Policy,
            Self::TooLarge => CloseCode::Size,
            Self::Unavailable => CloseCode::Error,
            Self::Busy => CloseCode::Again,
        };
        CloseFrame { code, reason: <&str>::from(self).into() }
    }
}

impl From<StoreError> for Ending {
    fn from(error: StoreError) -> Self {
        tracing::error!(%error, "the database failed");
        Self::Unavailable
    }
}
