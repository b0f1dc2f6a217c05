//! A board's periods. They follow one another with no gap, from its `starts` to its `ends`.

use std::ops::Range;

use croner::{
    Cron, CronError,
    parser::{CronParser, FixedTimeRule, Seconds, Year},
};
use jiff::{SignedDuration, Timestamp, ToSpan, civil::Date, tz::TimeZone};
use serde::{Deserialize, Serialize};

use super::Board;

/// How often a board starts afresh, at midnight in its time zone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Recurrence {
    /// Every day.
    Daily,
    /// On Mondays.
    Weekly,
    /// On the first of each month.
    Monthly,
}

/// A stretch of time whose tickets' runs are ranked together.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Period {
    /// Its first instant, and its name. An all-time board's one period starts in 1970.
    #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
    pub start: Timestamp,
    /// The first instant after it; null if it never ends.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime, required))]
    pub end: Option<Timestamp>,
    /// The end of its grace, from when it takes no more runs; null if it never ends.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime, required))]
    pub final_at: Option<Timestamp>,
}

impl Period {
    /// Whether it takes no more runs at `instant`.
    pub fn is_final(&self, instant: Timestamp) -> bool {
        self.final_at.is_some_and(|final_at| final_at <= instant)
    }
}

impl Board {
    /// The period that holds `instant`. There is none outside of `starts` and `ends`.
    pub fn period_at(&self, instant: Timestamp) -> Option<Period> {
        let starts = self.starts.unwrap_or(Timestamp::UNIX_EPOCH);
        if instant < starts || self.ends.is_some_and(|ends| ends <= instant) {
            return None;
        }
        let zone = || TimeZone::get(&self.time_zone).ok();
        let turn = match (self.period, &self.cron) {
            (Some(recurrence), _) => Some(recurrence.turn_at(instant, &zone()?)?),
            (None, Some(cron)) => Some(cron_turn_at(cron, instant, zone()?).ok()?),
            (None, None) => None,
        };
        let start = turn.as_ref().map_or(starts, |turn| turn.start.max(starts));
        let end = turn.map(|turn| turn.end).into_iter().chain(self.ends).min();
        let grace = SignedDuration::from_secs(self.grace_secs.into());
        let final_at = end.map(|end| end.checked_add(grace).unwrap_or(Timestamp::MAX));
        Some(Period { start, end, final_at })
    }

    /// The period that holds `instant`; before `starts` the first, and from `ends` on the last.
    pub fn period_nearest(&self, instant: Timestamp) -> Option<Period> {
        let last = self.ends.and_then(|ends| ends.checked_sub(SignedDuration::from_secs(1)).ok());
        let instant = last.map_or(instant, |last| instant.min(last));
        self.period_at(instant.max(self.starts.unwrap_or(Timestamp::UNIX_EPOCH)))
    }
}

impl Recurrence {
    fn turn_at(self, instant: Timestamp, zone: &TimeZone) -> Option<Range<Timestamp>> {
        let today = zone.to_datetime(instant).date();
        let (mut first, length) = match self {
            Self::Daily => (today, 1.day()),
            Self::Weekly => {
                let since_monday = today.weekday().to_monday_zero_offset().days();
                (today.checked_sub(since_monday).ok()?, 1.week())
            }
            Self::Monthly => (today.first_of_month(), 1.month()),
        };
        let midnight = |date: Date| zone.to_timestamp(date.into()).ok();
        // Where the clocks change across midnight, the date can be one off either way.
        loop {
            let next = first.checked_add(length).ok()?;
            let turn = midnight(first)?..midnight(next)?;
            if turn.contains(&instant) {
                return Some(turn);
            }
            first = if instant < turn.start { first.checked_sub(length).ok()? } else { next };
        }
    }
}

pub(super) fn cron_turn_at(
    pattern: &str,
    instant: Timestamp,
    zone: TimeZone,
) -> Result<Range<Timestamp>, CronError> {
    let cron = parse_cron(pattern)?;
    let second =
        Timestamp::from_second(instant.as_second()).unwrap_or(instant).to_zoned_datetime(zone);
    let start = cron.find_previous_occurrence(&second, true)?.timestamp();
    Ok(start..cron.find_next_occurrence(&second, false)?.timestamp())
}

/// As in Vixie's cron, a time written without `*` comes once on a day when the clocks change.
fn parse_cron(pattern: &str) -> Result<Cron, CronError> {
    let five_fields = CronParser::builder().seconds(Seconds::Disallowed).year(Year::Disallowed);
    five_fields.fixed_time_rule(FixedTimeRule::NoWildcard).build().parse(pattern)
}
