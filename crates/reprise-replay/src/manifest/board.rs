use jiff::Timestamp;
use reprise_protocol::Level;
use serde::{Deserialize, Serialize};

use super::{Exclusion, Recurrence};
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
    /// What breaks a tie, in turn; may be empty.
    pub then: Vec<SortKey>,
    /// How a player's runs make their entry.
    pub keep: Keep,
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
    /// How long a run may be paused in all, and be `witnessed` here.
    pub pause_budget_secs: u32,
    /// How often the board starts afresh.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(nullable = false))]
    pub period: Option<Recurrence>,
    /// When the board starts afresh, as five fields of cron. Never together with `period`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(nullable = false))]
    pub cron: Option<String>,
    /// The IANA time zone of `period` or `cron`.
    pub time_zone: String,
    /// How long after a period's end its runs may still arrive.
    pub grace_secs: u32,
    /// The start of the first period.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime, nullable = false))]
    pub starts: Option<Timestamp>,
    /// The end of the last period.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime, nullable = false))]
    pub ends: Option<Timestamp>,
    /// A flagged run that would rank this high or better is held for review.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(nullable = false))]
    pub hold_flagged_top: Option<u32>,
    /// Makes it a contest on one seed for each period.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(nullable = false))]
    pub challenge: Option<Challenge>,
}

/// A further stat that a board sorts by.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct SortKey {
    /// The stat's name.
    pub stat: String,
    /// Which end of it wins.
    #[serde(default)]
    #[cfg_attr(feature = "openapi", schema(required))]
    pub order: Order,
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

/// How a player's runs in a period make their entry.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Keep {
    /// The best, and of equals the first to arrive.
    #[default]
    Best,
    /// The last to arrive.
    Latest,
    /// Each sort key is added up over them all.
    Sum,
}

/// The terms of a contest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Challenge {
    /// How many tickets a player may draw in one period.
    pub attempts: u32,
}

impl Board {
    /// Every stat that it sorts by, with the end that wins, from the weightiest.
    pub fn keys(&self) -> impl Iterator<Item = (&str, Order)> {
        let then = self.then.iter().map(|key| (key.stat.as_str(), key.order));
        [(self.stat.as_str(), self.order)].into_iter().chain(then)
    }

    /// The value of each of its [`keys`](Self::keys) for a run that has `level` on it.
    pub fn values_of(
        &self,
        finished: bool,
        stats: &Stats,
        level: Level,
    ) -> Result<Vec<i64>, Exclusion> {
        if self.only_where.iter().any(|(stat, wanted)| stats.get(stat) != Some(wanted)) {
            return Err(Exclusion::StatsDiffer);
        }
        match self.keys().map(|(stat, _)| stats.get(stat).copied()).collect() {
            None => Err(Exclusion::StatMissing),
            Some(_) if self.finished_only && !finished => Err(Exclusion::NotFinished),
            Some(_) if level < self.min_level => Err(Exclusion::LevelTooLow),
            Some(values) => Ok(values),
        }
    }

    /// Whether the same runs give both boards the same entries.
    pub fn ranks_like(&self, other: &Self) -> bool {
        let ranking = |board: &Self| Self {
            hold_flagged_top: None,
            challenge: board.challenge.map(|_| Challenge { attempts: 0 }),
            ..board.clone()
        };
        ranking(self) == ranking(other)
    }
}
