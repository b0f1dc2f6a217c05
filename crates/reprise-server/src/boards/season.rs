//! A season is a run of a game's versions whose scores are ranked together.

use reprise_replay::manifest::Board;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Season(pub u32);

impl Season {
    pub const FIRST: Self = Self(1);
    /// A challenge's. Each of its periods is played on one version, so it need not start afresh.
    const EVERY: Self = Self(0);

    /// The season that a board of this season's manifest is stored under.
    pub(super) fn of(self, board: &Board) -> Self {
        if board.challenge.is_some() { Self::EVERY } else { self }
    }

    /// Whether a board of this season ranks the versions of `other`.
    pub(super) fn takes(self, other: Self) -> bool {
        self == other || self == Self::EVERY
    }

    pub(super) fn qualify(self, board: &str) -> String {
        format!("{board}@{}", self.0)
    }

    pub fn split(qualified: &str) -> Option<(&str, Self)> {
        let (board, number) = qualified.rsplit_once('@')?;
        Some((board, Self(number.parse().ok()?)))
    }
}
