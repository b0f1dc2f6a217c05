//! A batch on the wire: a version, and then its postcard encoding in zlib.

use alloc::vec::Vec;

use miniz_oxide::{
    deflate::compress_to_vec_zlib,
    inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit},
};

use super::{Batch, LATENCY_BINS, MAX_COUNT, QUEUE_DEPTH, Rollup, SeriesData};
use crate::record;

/// What an upload declares itself as.
pub const MEDIA_TYPE: &str = "application/vnd.reprise.telemetry";
/// The cap on a batch, both as it is sent and decompressed. A pipe's are about a quarter of it.
pub const MAX_BYTES: usize = 64 << 10;
const VERSION: u8 = 1;
const LEVEL: u8 = 6;

/// Why bytes are not a batch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message says it")]
pub enum DecodeError {
    #[error("the batch has format {0}, and this release reads {VERSION}")]
    Version(u8),
    #[error("the batch decompresses to more than the limit of {MAX_BYTES} bytes")]
    TooLarge,
    #[error("the batch is not valid: {0}")]
    Invalid(&'static str),
}

impl Batch {
    /// The body of its upload.
    pub fn encode(&self) -> Vec<u8> {
        let mut body = compress_to_vec_zlib(&record::append(self, Vec::new()), LEVEL);
        body.insert(0, VERSION);
        body
    }

    /// Refuses whatever breaks a rule of the format.
    pub fn decode(body: &[u8]) -> Result<Self, DecodeError> {
        let compressed = match body {
            [VERSION, compressed @ ..] => compressed,
            [version, ..] => return Err(DecodeError::Version(*version)),
            [] => return Err(DecodeError::Invalid("it is empty")),
        };
        let bytes =
            decompress_to_vec_zlib_with_limit(compressed, MAX_BYTES).map_err(
                |error| match error.status {
                    TINFLStatus::HasMoreOutput => DecodeError::TooLarge,
                    _ => DecodeError::Invalid("it is not zlib, or is cut short"),
                },
            )?;
        let Ok((batch, rest)) = postcard::take_from_bytes::<Self>(&bytes) else {
            return Err(DecodeError::Invalid("a field is missing, or is not a name or a number"));
        };
        ensure(rest.is_empty(), "bytes follow its last field")?;
        let in_order = |a: &SeriesData, b: &SeriesData| (a.kind, a.reason) < (b.kind, b.reason);
        ensure(batch.series.is_sorted_by(in_order), "its series are repeated or out of order")?;
        batch.series.iter().try_for_each(check_series)?;
        Ok(batch)
    }
}

fn check_series(series: &SeriesData) -> Result<(), DecodeError> {
    ensure(series.rows.len() + series.rollups.len() > 0, "a series is empty")?;
    ensure(series.rows.iter().all(|row| row.value.is_rounded()), "a value is not rounded")?;
    series.rollups.iter().try_for_each(check_rollup)?;
    let has_events = !series.rows.is_empty() || series.events() > 0;
    ensure(!(has_events && series.kind.as_str() == QUEUE_DEPTH), "a queue has events")
}

fn check_rollup(rollup: &Rollup) -> Result<(), DecodeError> {
    let Rollup { start, span, count, held_back, peak, ref latency } = *rollup;
    ensure(span.floor(start) == start, "a rollup does not start with its span")?;
    ensure(count <= MAX_COUNT, "a count is too large")?;
    ensure(held_back <= count, "more events were held back than counted")?;
    ensure(peak.is_rounded(), "a value is not rounded")?;
    ensure(latency.len() <= LATENCY_BINS, "a histogram has too many bins")?;
    let timed = latency.iter().fold(0_u64, |sum, &bin| sum.saturating_add(bin));
    ensure(latency.is_empty() || timed == count, "a histogram does not add up to its count")
}

fn ensure(holds: bool, otherwise: &'static str) -> Result<(), DecodeError> {
    if holds { Ok(()) } else { Err(DecodeError::Invalid(otherwise)) }
}
