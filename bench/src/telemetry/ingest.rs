//! Batches over HTTP, one at a time, against the same rows put straight into a table like the
//! server's. Both sync the disk once for each batch.

use std::time::Instant;

use anyhow::{Result, ensure};
use reprise_client::telemetry::{Answer, Ingest, Uplink};
use reprise_telemetry::{
    Name,
    wire::{Batch, Rollup, Row, SeriesData, Span, Value},
};
use rusqlite::Connection;

use super::server::{Server, yesterday};
use crate::{process, report::median};

const ROUNDS: u64 = 15;
const BATCHES: u64 = 20;
/// Each with a whole burst, which about fills a batch.
const REASONS: [&str; 5] = ["cancelled", "corrupt", "evicted", "expired", "too_large"];
const BURST: u64 = 500;
const ROWS: f64 = (BATCHES * BURST * REASONS.len() as u64) as f64;

pub struct Figures {
    pub rows_per_second: f64,
    pub vs_sqlite: f64,
}

pub fn measure(server: &Server) -> Result<Figures> {
    let ingest = Ingest::new(&format!("http://{}", server.address), &server.add_app("load")?)?;
    let (folder, start) = (process::folder_on_disk()?, yesterday()?);
    let mut bare = Connection::open(folder.path().join("bare.db"))?;
    bare.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
         CREATE TABLE rows (id INTEGER PRIMARY KEY, series INTEGER, at INTEGER, value INTEGER);
         CREATE INDEX rows_by_time ON rows (series, at);",
    )?;

    let mut rounds = Vec::new();
    for round in 0..ROUNDS {
        let serials = round * BATCHES..(round + 1) * BATCHES;
        let batches = serials.map(|n| batch(n, start + n * 60)).collect::<Result<Vec<_>>>()?;
        let bodies: Vec<_> = batches.iter().map(Batch::encode).collect();
        let over_http = seconds(|| {
            ensure!(bodies.iter().all(|body| ingest.post(body) == Answer::status(204)), "refused");
            Ok(())
        })?;
        let direct = seconds(|| batches.iter().try_for_each(|batch| insert(&mut bare, batch)))?;
        rounds.push((ROWS / over_http, direct / over_http));
    }
    ensure!(server.events_and_rows("load")?.1 == ROWS * ROUNDS as f64, "rows are missing");
    Ok(Figures {
        rows_per_second: median(rounds.iter().map(|round| round.0)),
        vs_sqlite: median(rounds.iter().map(|round| round.1)),
    })
}

fn batch(serial: u64, at: u64) -> Result<Batch> {
    let row = |n| Row { at: at + n / 10, value: Value::new((n * 7_919 % 5_000) as u32) };
    let (start, span, peak) = (Span::Minute.floor(at), Span::Minute, Value::new(4_999));
    let rollup = Rollup { start, span, count: BURST, held_back: 0, peak, latency: Vec::new() };
    let series = |reason| {
        let (kind, reason) = (Name::new("sends_failed")?, Name::new(reason)?);
        let (rows, rollups) = ((0..BURST).map(row).collect(), vec![rollup.clone()]);
        Ok(SeriesData { kind, reason, rows, rollups })
    };
    let series = REASONS.into_iter().map(series).collect::<Result<_>>()?;
    Ok(Batch { id: u128::from(serial).to_le_bytes(), series })
}

fn insert(db: &mut Connection, batch: &Batch) -> Result<()> {
    let write = db.transaction()?;
    let mut insert = write.prepare_cached("INSERT INTO rows VALUES (NULL, ?1, ?2, ?3)")?;
    for (id, series) in (1..).zip(&batch.series) {
        for row in &series.rows {
            insert.execute((id, row.at.cast_signed() * 1_000, row.value.get()))?;
        }
    }
    drop(insert);
    Ok(write.commit()?)
}

fn seconds(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work().map(|()| start.elapsed().as_secs_f64())
}
