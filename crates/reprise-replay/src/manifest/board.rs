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

impl Board {
    /// The value at which this board ranks a run, if it takes the run at all. A run of an older
    /// version may lack the stat.
    pub fn value_of(&self, finished: bool, stats: &Stats) -> Option<i64> {
        let matches = self.only_where.iter().all(|(stat, wanted)| stats.get(stat) == Some(wanted));
        let takes = matches && (finished || !self.finished_only);
        stats.get(&self.stat).copied().filter(|_| takes)
    }
}
