//! Every batch has its rows once, and the operator's report has each device's exact count.

use std::collections::HashMap;

use anyhow::Result;
use serde::Deserialize;

use super::Count;
use crate::{
    chaos::{caller::Caller, load::telemetry::Uploader, scene::Scene},
    database::Database,
};

const ROWS: &str = "SELECT s.reason, r.at / 1000, count(*)
                    FROM telemetry_rows r JOIN telemetry_series s ON s.id = r.series_id
                    GROUP BY s.reason, r.at";

#[derive(Deserialize)]
struct Report {
    series: Vec<Series>,
}

#[derive(Deserialize)]
struct Series {
    reason: String,
    events: u64,
}

pub async fn check(
    scene: &Scene,
    database: &Database,
    operator: &str,
    uploaders: &[Uploader],
) -> Result<Count> {
    let mut stored = HashMap::<(String, u64), u64>::new();
    for [reason, second, rows] in database.rows(ROWS).await? {
        stored.insert((reason, second.parse()?), rows.parse()?);
    }
    let report: Report =
        Caller::of_node(scene, 0).get("/v1/telemetry/apps/chaos?hours=720", operator)?;

    let mut count = Count::default();
    for Uploader { reason, batches } in uploaders {
        let (mut lost, mut doubled) = (0, 0);
        for batch in batches {
            let rows = stored.get(&(reason.clone(), batch.second)).copied().unwrap_or(0);
            lost += u64::from(rows < batch.rows);
            doubled += u64::from(rows > batch.rows);
        }
        let sent: u64 = batches.iter().map(|batch| batch.events).sum();
        let series = report.series.iter().find(|series| series.reason == *reason);
        let counted = series.map_or(0, |series| series.events);
        count.acknowledged += batches.len() as u64;
        count.lost += lost.max((counted < sent).into());
        count.doubled += doubled.max((counted > sent).into());
    }
    Ok(count)
}
