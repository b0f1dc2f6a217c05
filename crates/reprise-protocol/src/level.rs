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
}

impl Level {
    /// From the lowest.
    pub const ALL: [Self; 2] = [Self::Offline, Self::Online];

    /// As it is written in JSON and in a manifest.
    pub fn name(self) -> &'static str {
        match self {
            Self::Offline => "offline",
            Self::Online => "online",
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
