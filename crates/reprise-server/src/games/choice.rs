//! Which season a version that is being published ranks in. It does no I/O.

use serde::Deserialize;
use utoipa::ToSchema;

use crate::{
    boards::Season,
    http::{Code, Problem},
};

/// Each adds its boards to every description of the game.
const MAX_SEASONS: u32 = 100;

/// Whether a new version's runs rank on the game's boards, or on new ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum BoardChoice {
    Keep,
    New,
}

/// A game that the server has, beside a package of it.
pub(super) struct Standing {
    pub season: Season,
    pub last_season: Season,
    /// Present if the package's version was published before.
    pub season_of_version: Option<Season>,
    /// Whether the package is, in every part, what is being served.
    pub is_served: bool,
    /// Whether its version was the first of its season.
    pub began_season: bool,
}

impl Standing {
    /// Where a version goes when nobody can be asked.
    pub fn usual_season(&self) -> Season {
        self.season_of_version.unwrap_or(self.season)
    }

    pub fn season_for(&self, choice: Option<BoardChoice>) -> Result<Season, Problem> {
        use BoardChoice::{Keep, New};
        let conflict = |detail: String| Err(Code::BoardsConflict.because(detail));
        match (self.season_of_version, choice) {
            (None, None) => Err(Code::BoardsUndecided
                .because("it is a new version; say whether to keep the boards or start new ones")),
            (None, Some(Keep)) => Ok(self.season),
            (None, Some(New)) if self.last_season.0 >= MAX_SEASONS => {
                conflict(format!("the game has had {MAX_SEASONS} seasons, which is the limit"))
            }
            (None, Some(New)) => Ok(Season(self.last_season.0 + 1)),
            (Some(own), _) if own != self.season => conflict(format!(
                "this version ranks on the boards of season {}, and the game is in season {}; \
                 roll back to it first",
                own.0, self.season.0
            )),
            (Some(own), None | Some(Keep)) => Ok(own),
            // As when the request is sent again.
            (Some(own), Some(New)) if self.is_served && self.began_season => Ok(own),
            (Some(_), Some(New)) => conflict(
                "this version already ranks on the current boards; new boards need a new version"
                    .into(),
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_season_can_be_kept_and_not_followed() {
        let last = Season(MAX_SEASONS);
        let standing = Standing {
            season: last,
            last_season: last,
            season_of_version: None,
            is_served: false,
            began_season: false,
        };
        assert_eq!(standing.season_for(Some(BoardChoice::Keep)).unwrap(), last);
        let refusal = standing.season_for(Some(BoardChoice::New)).unwrap_err();
        assert_eq!(refusal.code, Code::BoardsConflict);
    }
}
