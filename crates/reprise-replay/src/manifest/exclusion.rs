/// Why a board does not take a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exclusion {
    /// Its ticket was drawn on a challenge, and the board is none.
    ChallengeRun,
    /// The board is a challenge, and its ticket was not drawn on it.
    NotThisChallenge,
    /// Its version ranks on the boards of another season.
    OtherSeason,
    /// Its stats are not those of the board's `where`.
    StatsDiffer,
    /// It is of a version that lacks one of the board's stats.
    StatMissing,
    /// The player quit, and the board is `finished_only`.
    NotFinished,
    /// It is below the board's `min_level`.
    LevelTooLow,
    /// Its ticket was issued before the board's `starts`, or at or after its `ends`.
    NoPeriod,
    /// It arrived after its period's grace.
    PeriodFinal,
    /// The operator emptied its period after it was stored.
    PeriodWiped,
    /// It waits for the operator's review.
    RunHeld,
    /// The operator hid it.
    RunHidden,
    /// The operator banned its player.
    PlayerBanned,
}

impl Exclusion {
    /// Its stable name.
    pub fn code(self) -> &'static str {
        match self {
            Self::ChallengeRun => "challenge_run",
            Self::NotThisChallenge => "not_this_challenge",
            Self::OtherSeason => "other_season",
            Self::StatsDiffer => "stats_differ",
            Self::StatMissing => "stat_missing",
            Self::NotFinished => "not_finished",
            Self::LevelTooLow => "level_too_low",
            Self::NoPeriod => "no_period",
            Self::PeriodFinal => "period_final",
            Self::PeriodWiped => "period_wiped",
            Self::RunHeld => "held_for_review",
            Self::RunHidden => "run_hidden",
            Self::PlayerBanned => "player_banned",
        }
    }
}
