use core::fmt;

use serde::{Deserialize, Serialize};

/// What the server knows of how a run was played. Each level includes those below it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// The seed was issued to this player beforehand.
    #[default]
    Offline,
    /// The ticket was drawn fresh, and the run arrived within its own length and an allowance.
    Online,
    /// The server saw the tape grow while it was being played, at the game's pace.
    Witnessed,
}

impl Level {
    /// From the lowest.
    pub const ALL: [Self; 3] = [Self::Offline, Self::Online, Self::Witnessed];

    /// As it is written in JSON and in a manifest.
    pub fn name(self) -> &'static str {
        match self {
            Self::Offline => "offline",
            Self::Online => "online",
            Self::Witnessed => "witnessed",
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
