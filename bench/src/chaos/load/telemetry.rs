//! Devices that upload batches. Each has a series of its own, and each of its batches a second.

use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Result;
use reprise_telemetry::{
    Name,
    wire::{Batch, Rollup, Row, SeriesData, Span, Value},
};

use crate::chaos::caller::Caller;

pub struct Uploader {
    pub reason: String,
    pub batches: Vec<Uploaded>,
}

#[derive(Clone, Copy)]
pub struct Uploaded {
    pub second: u64,
    pub rows: u64,
    pub events: u64,
}

impl Uploader {
    pub fn upload(mut caller: Caller, key: &str, device: usize) -> Result<Self> {
        let mut uploader = Self { reason: format!("device_{device}"), batches: Vec::new() };
        // Backwards, since the server files what is in the future under now.
        let mut second = SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs() - 60;
        while caller.scene.goes_on() {
            second -= 1;
            let rows = caller.rng.u64(1..8);
            let uploaded = Uploaded { second, rows, events: rows + caller.rng.u64(..100) };
            let batch = uploader.batch(caller.rng.u128(..), uploaded)?.encode();
            let head = format!(
                "POST /v1/telemetry HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {key}\r\n\
                 content-type: application/vnd.reprise.telemetry\r\ncontent-length: {}\r\n\r\n",
                batch.len()
            );
            if caller.expect(&[head.into_bytes(), batch].concat(), &[204])?.is_some() {
                caller.scene.acknowledged.add(1);
                uploader.batches.push(uploaded);
            }
        }
        Ok(uploader)
    }

    fn batch(&self, id: u128, Uploaded { second, rows, events }: Uploaded) -> Result<Batch> {
        let (span, value) = (Span::Minute, Value::new(1));
        let rollup = Rollup {
            start: span.floor(second),
            span,
            count: events,
            held_back: events - rows,
            peak: value,
            latency: Vec::new(),
        };
        let series = SeriesData {
            kind: Name::new("chaos")?,
            reason: Name::new(&self.reason)?,
            rows: vec![Row { at: second, value }; rows as usize],
            rollups: vec![rollup],
        };
        Ok(Batch { id: id.to_le_bytes(), series: vec![series] })
    }
}
