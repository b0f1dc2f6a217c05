use reprise_protocol::Level;
use serde::{Deserialize, Serialize};

use crate::Stats;

/// Which runs are ranked together, and by what.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Board {
    /// The board's id in URLs.
    pub name: String,
    /// The stat that is ranked.
    pub stat: String,
    /// Which end of it wins.
    pub order: Order,
    /// Leaves out runs that the player quit.
    pub finished_only: bool,
    /// Takes only runs with these stats.
    #[serde(rename = "where")]
    #[cfg_attr(feature = "openapi", schema(value_type = std::collections::BTreeMap<String, i64>))]
    pub only_where: Stats,
    /// Leaves out runs of a lower level.
    pub min_level: Level,
    /// How much longer than its own length a run may take to arrive, and be `online` here.
    pub allowance_secs: u32,
}

/// Which end of a stat wins.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Order {
    /// Highest first.
    #[default]
    Desc,
    /// Lowest first.
    Asc,
}

/// Why a board does not take a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exclusion {
    /// Its stats are not those of the board's `where`.
    StatsDiffer,
    /// It is of a version that lacks the board's stat.
    StatMissing,
    /// The player quit, and the board is `finished_only`.
    NotFinished,
    /// It is below the board's `min_level`.
    LevelTooLow,
}

impl Exclusion {
    /// Its stable name.
    pub fn code(self) -> &'static str {
        match self {
            Self::StatsDiffer => "stats_differ",
            Self::StatMissing => "stat_missing",
            Self::NotFinished => "not_finished",
            Self::LevelTooLow => "level_too_low",
        }
    }
}

impl Board {
    /// The value at which this board ranks a run that has `level` on it.
    pub fn value_of(&self, finished: bool, stats: &Stats, level: Level) -> Result<i64, Exclusion> {
        if self.only_where.iter().any(|(stat, wanted)| stats.get(stat) != Some(wanted)) {
            return Err(Exclusion::StatsDiffer);
        }
        match stats.get(&self.stat) {
            None => Err(Exclusion::StatMissing),
            Some(_) if self.finished_only && !finished => Err(Exclusion::NotFinished),
            Some(_) if level < self.min_level => Err(Exclusion::LevelTooLow),
            Some(&value) => Ok(value),
        }
    }
}
