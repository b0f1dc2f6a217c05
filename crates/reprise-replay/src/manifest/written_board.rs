//! A board as people write it.

use jiff::Timestamp;
use reprise_protocol::Level;
use serde::{Deserialize, Deserializer, de::Error};

use super::{Board, Challenge, Keep, Order, Recurrence, SortKey};
use crate::Stats;

/// A long run that began just before the end, and a few retries.
const GRACE_SECS: u32 = 3_600;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WrittenBoard {
    name: String,
    stat: Option<String>,
    #[serde(default)]
    order: Order,
    #[serde(default)]
    then: Vec<SortKey>,
    #[serde(default)]
    keep: Keep,
    finished_only: Option<bool>,
    #[serde(default, rename = "where")]
    only_where: Stats,
    #[serde(default)]
    min_level: Level,
    allowance_secs: Option<u32>,
    #[serde(default)]
    pause_budget_secs: u32,
    period: Option<Recurrence>,
    cron: Option<String>,
    time_zone: Option<String>,
    grace_secs: Option<u32>,
    #[serde(default, deserialize_with = "instant")]
    starts: Option<Timestamp>,
    #[serde(default, deserialize_with = "instant")]
    ends: Option<Timestamp>,
    hold_flagged_top: Option<u32>,
    challenge: Option<Challenge>,
}

impl WrittenBoard {
    /// The board of a game that names none.
    pub fn main() -> Self {
        Self { name: "main".into(), ..Self::default() }
    }

    pub fn resolve(self, first_stat: &str, allowance_secs: u32) -> Board {
        Board {
            name: self.name,
            stat: self.stat.unwrap_or_else(|| first_stat.to_owned()),
            order: self.order,
            then: self.then,
            keep: self.keep,
            // Where the lowest wins, quitting at once would.
            finished_only: self.finished_only.unwrap_or(self.order == Order::Asc),
            only_where: self.only_where,
            min_level: self.min_level,
            // A run that pauses arrives that much later.
            allowance_secs: self
                .allowance_secs
                .unwrap_or(allowance_secs.saturating_add(self.pause_budget_secs)),
            pause_budget_secs: self.pause_budget_secs,
            period: self.period,
            cron: self.cron,
            time_zone: self.time_zone.unwrap_or_else(|| "UTC".into()),
            grace_secs: self.grace_secs.unwrap_or(GRACE_SECS),
            starts: self.starts,
            ends: self.ends,
            hold_flagged_top: self.hold_flagged_top,
            challenge: self.challenge,
        }
    }
}

/// RFC 3339, in quotes or as TOML's own date and time.
fn instant<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Timestamp>, D::Error> {
    let text = match toml::Value::deserialize(deserializer)? {
        toml::Value::String(text) => text,
        toml::Value::Datetime(datetime) => datetime.to_string(),
        other => other.type_str().to_owned(),
    };
    let whole = |it: &Timestamp| it.subsec_nanosecond() == 0 && it.as_second() >= 0;
    text.parse().ok().filter(whole).map(Some).ok_or_else(|| {
        Error::custom(format!(
            "{text:?} is not a whole second since 1970 with its offset, like 2030-01-31T09:00:00Z"
        ))
    })
}
