use reprise_node::hop::NotHeld;
use strum::{EnumIter, IntoStaticStr};

/// What became of a deposit. Its name is a label in the metrics.
#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Fate {
    Stored,
    AlreadyHeld,
    TooLarge,
    PairQuota,
    SenderQuota,
    MailboxFull,
    RelayFull,
    /// It is for the server itself, from a device that is no player's.
    NotBound,
    StoreFailed,
}

impl Fate {
    pub fn refusal(self) -> Option<NotHeld> {
        match self {
            Self::Stored | Self::AlreadyHeld => None,
            Self::TooLarge => Some(NotHeld::TooLarge),
            Self::PairQuota | Self::SenderQuota => Some(NotHeld::SenderQuota),
            Self::MailboxFull => Some(NotHeld::MailboxFull),
            Self::RelayFull | Self::NotBound | Self::StoreFailed => Some(NotHeld::Unavailable),
        }
    }
}
