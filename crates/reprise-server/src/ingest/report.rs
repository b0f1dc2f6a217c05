//! What an app reported over some hours, as the dashboard shows it.

use std::collections::BTreeMap;

use reprise_telemetry::wire::{LATENCY_BINS, QUEUE_DEPTH};
use serde::Serialize;
use utoipa::ToSchema;

use super::{DAY, HOUR, TelemetryApp, floor};
use crate::{
    config::Millis,
    store::{Row, Sql, StoreResult},
};

/// Instants are seconds since the Unix epoch.
#[derive(Serialize, ToSchema)]
pub(super) struct TelemetryReport {
    app: TelemetryApp,
    /// When each step of `over_time` begins.
    steps: Vec<u64>,
    /// Each kind's events over all its reasons, under keys such as `sends_failed_sum`.
    sums: BTreeMap<String, u64>,
    series: Vec<SeriesTotals>,
    /// For each queue, the greatest depth that any device had in each step.
    queues: BTreeMap<String, Vec<u64>>,
    /// For each timed kind, its events that took under 1, 2, 4, 8… ms, each counted once.
    latency: BTreeMap<String, Vec<u64>>,
    /// By the day of arrival, up to today.
    meter: Vec<MeterDay>,
}

#[derive(Default, Serialize, ToSchema)]
struct SeriesTotals {
    kind: String,
    reason: String,
    /// Exact: every event, whether it got a row or not.
    events: u64,
    held_back: u64,
    /// The rows that the server stored.
    rows: u64,
    /// The last hour in which any was held back.
    last_held_back: Option<u64>,
    /// The events in each step.
    over_time: Vec<u64>,
}

#[derive(Serialize, ToSchema)]
struct MeterDay {
    day: u64,
    batches: u64,
    bytes: u64,
    rows: u64,
    rows_over_quota: u64,
}

/// Whole steps that cover some hours, up to now.
pub(super) struct Window {
    start: Millis,
    step: Millis,
    now: Millis,
}

impl Window {
    pub fn last(hours: Millis, now: Millis) -> Self {
        let step = match hours {
            ..=96 => HOUR,
            97..=336 => 6 * HOUR,
            _ => DAY,
        };
        Self { start: floor(now - hours * HOUR, step), step, now }
    }

    fn steps(&self) -> impl Iterator<Item = u64> {
        (self.start..=self.now).step_by(self.step as usize).map(seconds)
    }

    fn step_of(&self, hour: Millis) -> usize {
        ((hour - self.start) / self.step) as usize
    }
}

impl TelemetryReport {
    pub fn read(sql: &Sql, app: TelemetryApp, window: &Window) -> StoreResult<Self> {
        let id = app.id;
        let mut report = Self {
            steps: window.steps().collect(),
            latency: latency(sql, id, window)?,
            meter: meter(sql, id, window)?,
            sums: BTreeMap::new(),
            series: Vec::new(),
            queues: BTreeMap::new(),
            app,
        };
        sql.all(
            "SELECT s.kind, s.reason, t.hour, t.events, t.held_back, t.rows_kept, t.peak
             FROM telemetry_series s JOIN telemetry_totals t ON t.series_id = s.id
             WHERE s.app_id = $1 AND t.hour BETWEEN $2 AND $3 ORDER BY s.kind, s.reason",
            &[&id, &window.start, &window.now],
            |row| report.add_hour(row, window),
        )?;
        for series in &report.series {
            let sum = report.sums.entry(format!("{}_sum", series.kind)).or_default();
            *sum = sum.saturating_add(series.events);
        }
        Ok(report)
    }

    fn add_hour(&mut self, row: &mut Row, window: &Window) -> StoreResult<()> {
        let (kind, reason, hour): (String, String, _) = (row.take()?, row.take()?, row.take()?);
        let [events, held_back, rows, peak] = counts(row)?;
        let (step, zeros) = (window.step_of(hour), || vec![0; self.steps.len()]);
        if kind == QUEUE_DEPTH {
            let depth = &mut self.queues.entry(reason).or_insert_with(zeros)[step];
            *depth = peak.max(*depth);
            return Ok(());
        }
        let series = match self.series.last_mut() {
            Some(last) if last.kind == kind && last.reason == reason => last,
            _ => {
                let new = SeriesTotals { kind, reason, over_time: zeros(), ..Default::default() };
                self.series.push_mut(new)
            }
        };
        series.events += events;
        series.held_back += held_back;
        series.rows += rows;
        series.over_time[step] += events;
        series.last_held_back = series.last_held_back.max((held_back > 0).then(|| seconds(hour)));
        Ok(())
    }
}

fn latency(sql: &Sql, app: i64, window: &Window) -> StoreResult<BTreeMap<String, Vec<u64>>> {
    let mut kinds = BTreeMap::new();
    sql.all(
        "SELECT s.kind, l.bin, l.events
         FROM telemetry_series s JOIN telemetry_latency l ON l.series_id = s.id
         WHERE s.app_id = $1 AND l.hour BETWEEN $2 AND $3",
        &[&app, &window.start, &window.now],
        |row| {
            let bins = kinds.entry(row.take()?).or_insert_with(|| vec![0_u64; LATENCY_BINS]);
            let [bin, events] = counts(row)?;
            bins[bin as usize] = bins[bin as usize].saturating_add(events);
            Ok(())
        },
    )?;
    Ok(kinds)
}

fn meter(sql: &Sql, app: i64, window: &Window) -> StoreResult<Vec<MeterDay>> {
    let query = "SELECT batches, bytes, rows_kept, rows_over_quota FROM telemetry_meter
                 WHERE app_id = $1 AND day = $2";
    let read = |day| {
        let [batches, bytes, rows, rows_over_quota] =
            sql.optional(query, &[&app, &day], counts)?.unwrap_or_default();
        Ok(MeterDay { day: seconds(day), batches, bytes, rows, rows_over_quota })
    };
    (floor(window.start, DAY)..=window.now).step_by(DAY as usize).map(read).collect()
}

fn counts<const N: usize>(row: &mut Row) -> StoreResult<[u64; N]> {
    let mut counts = [0; N];
    for count in &mut counts {
        *count = row.take::<i64>()?.unsigned_abs();
    }
    Ok(counts)
}

pub(super) fn seconds(instant: Millis) -> u64 {
    (instant / 1_000).try_into().unwrap_or(0)
}
