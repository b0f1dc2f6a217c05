//! The transaction that takes a batch: its id, its counts, its rows and the meter.

use std::collections::BTreeMap;

use reprise_telemetry::wire::{Batch, LATENCY_BINS, MAX_COUNT, Rollup, Row, SeriesData};

use super::{DAY, HOUR, TelemetryApp, floor};
use crate::{
    config::Millis,
    store::{Sql, StoreResult, params},
};

/// Two whole schemas. A key ships inside its app, so anyone can make up names.
const MAX_SERIES: i64 = 1_024;
/// The kind and the reason of all series past the limit.
pub(super) const OTHER: &str = "other";

pub(super) struct Arrival {
    pub app: TelemetryApp,
    pub batch: Batch,
    pub bytes: i64,
    pub now: Millis,
    pub retention: Millis,
}

pub(super) enum Filed {
    New { rows_kept: u64 },
    Repeated,
    OverQuota,
}

#[derive(Default)]
struct Hour {
    events: u64,
    held_back: u64,
    rows_kept: i64,
    peak: u32,
    latency: [u64; LATENCY_BINS],
}

impl Arrival {
    pub fn file(&self, sql: &Sql) -> StoreResult<Filed> {
        let (app, day, id) = (self.app.id, floor(self.now, DAY), self.batch.id.to_vec());
        let seen = "SELECT count(*) > 0 FROM telemetry_batches WHERE app_id = $1 AND id = $2";
        if sql.value(seen, &[&app, &id])? {
            return Ok(Filed::Repeated);
        }
        let meter = "SELECT batches, rows_kept FROM telemetry_meter WHERE app_id = $1 AND day = $2";
        let today = sql.optional(meter, &[&app, &day], |row| Ok((row.take()?, row.take()?)))?;
        let (batches, rows): (u32, u32) = today.unwrap_or_default();
        if batches >= self.app.quota.daily_batches {
            return Ok(Filed::OverQuota);
        }

        let (room, mut kept) = (self.app.quota.daily_rows.saturating_sub(rows) as usize, 0);
        let mut other = None;
        for series in &self.batch.series {
            let rows = &series.rows[..series.rows.len().min(room - kept)];
            self.file_series(sql, self.series_id(sql, series, &mut other)?, rows, &series.rollups)?;
            kept += rows.len();
        }
        sql.run(
            "INSERT INTO telemetry_batches (app_id, id, day) VALUES ($1, $2, $3)",
            &[&app, &id, &day],
        )?;
        sql.run(
            "INSERT INTO telemetry_meter AS m
                 (app_id, day, batches, bytes, rows_kept, rows_over_quota)
             VALUES ($1, $2, 1, $3, $4, $5)
             ON CONFLICT (app_id, day) DO UPDATE SET
                 batches = m.batches + 1, bytes = m.bytes + $3, rows_kept = m.rows_kept + $4,
                 rows_over_quota = m.rows_over_quota + $5",
            &[&app, &day, &self.bytes, &(kept as i64), &(self.batch.rows() as i64 - kept as i64)],
        )?;
        Ok(Filed::New { rows_kept: kept as u64 })
    }

    /// `other` is set once the app is found to be at its limit. A batch can hold thousands of
    /// made-up names, and counting the app's series again for each would hold up every other write.
    fn series_id(
        &self,
        sql: &Sql,
        series: &SeriesData,
        other: &mut Option<i64>,
    ) -> StoreResult<i64> {
        let (app, kind, reason) = (self.app.id, series.kind.as_str(), series.reason.as_str());
        let find =
            "SELECT id FROM telemetry_series WHERE app_id = $1 AND kind = $2 AND reason = $3";
        if let Some(id) = sql.optional(find, &[&app, &kind, &reason], |row| row.take())?.or(*other)
        {
            return Ok(id);
        }
        let known: i64 =
            sql.value("SELECT count(*) FROM telemetry_series WHERE app_id = $1", &[&app])?;
        let (kind, reason) = if known < MAX_SERIES { (kind, reason) } else { (OTHER, OTHER) };
        let id = sql.value(
            "INSERT INTO telemetry_series (app_id, kind, reason) VALUES ($1, $2, $3)
             ON CONFLICT (app_id, kind, reason) DO UPDATE SET kind = $2 RETURNING id",
            &[&app, &kind, &reason],
        )?;
        *other = (known >= MAX_SERIES).then_some(id);
        Ok(id)
    }

    fn file_series(&self, sql: &Sql, id: i64, rows: &[Row], rollups: &[Rollup]) -> StoreResult<()> {
        sql.run_each(
            "INSERT INTO telemetry_rows (series_id, at, value) VALUES ($1, $2, $3)",
            rows.iter()
                .map(|row| params(&[&id, &self.instant(row.at), &i64::from(row.value.get())])),
        )?;
        let mut hours = BTreeMap::<Millis, Hour>::new();
        for row in rows {
            hours.entry(floor(self.instant(row.at), HOUR)).or_default().rows_kept += 1;
        }
        for rollup in rollups {
            hours.entry(floor(self.instant(rollup.start), HOUR)).or_default().add(rollup);
        }
        hours.into_iter().try_for_each(|(start, hour)| hour.file(sql, id, start))
    }

    /// A device's clock may be anywhere. What it puts in the future, or so long ago that it would be
    /// deleted unseen, is filed under now.
    fn instant(&self, second: u64) -> Millis {
        let instant = Millis::try_from(second.saturating_mul(1_000)).unwrap_or(Millis::MAX);
        let plausible = self.now - self.retention + HOUR..=self.now;
        if plausible.contains(&instant) { instant } else { self.now }
    }
}

impl Hour {
    fn add(&mut self, rollup: &Rollup) {
        self.events += rollup.count;
        self.held_back += rollup.held_back;
        self.peak = self.peak.max(rollup.peak.get());
        self.latency.iter_mut().zip(&rollup.latency).for_each(|(sum, more)| *sum += more);
    }

    /// Counts stop at `MAX_COUNT`, so that made-up ones cannot overflow a column.
    fn file(&self, sql: &Sql, series: i64, start: Millis) -> StoreResult<()> {
        let capped = |count: u64| count.min(MAX_COUNT) as i64;
        let (events, held_back) = (capped(self.events), capped(self.held_back));
        let max = MAX_COUNT as i64;
        sql.run(
            "INSERT INTO telemetry_totals AS t (series_id, hour, events, held_back, rows_kept, peak)
             VALUES ($1, $2, $3, $4, $5, $6)
             ON CONFLICT (series_id, hour) DO UPDATE SET
                 events = CASE WHEN t.events + $3 < $7 THEN t.events + $3 ELSE $7 END,
                 held_back = CASE WHEN t.held_back + $4 < $7 THEN t.held_back + $4 ELSE $7 END,
                 rows_kept = t.rows_kept + $5,
                 peak = CASE WHEN t.peak < $6 THEN $6 ELSE t.peak END",
            &[&series, &start, &events, &held_back, &self.rows_kept, &self.peak, &max],
        )?;
        let bins = (0_i64..).zip(self.latency).filter(|&(_, events)| events > 0);
        for (bin, events) in bins {
            sql.run(
                "INSERT INTO telemetry_latency AS l (series_id, hour, bin, events)
                 VALUES ($1, $2, $3, $4)
                 ON CONFLICT (series_id, hour, bin) DO UPDATE SET
                     events = CASE WHEN l.events + $4 < $5 THEN l.events + $4 ELSE $5 END",
                &[&series, &start, &bin, &capped(events), &max],
            )?;
        }
        Ok(())
    }
}
