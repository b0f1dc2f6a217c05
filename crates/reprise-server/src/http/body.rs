use std::time::Duration;

use axum::body::{Body, HttpBody};
use http_body_util::BodyExt;
use serde::de::DeserializeOwned;
use tokio::time::{Instant, timeout_at};

use super::{Code, Problem};

/// Half of what a bad mobile link uploads. A trickle below it cannot keep a request alive.
const MIN_BYTES_PER_SECOND: f64 = 2_000.0;
/// A parser quotes what it could not read, and that may be most of the body.
const MAX_CAUSE_CHARS: usize = 300;

/// Reads a body of at most `limit` bytes, asking `make_room` before it keeps each chunk.
pub(crate) async fn read_body(
    mut body: Body,
    limit: u64,
    patience: Duration,
    mut make_room: impl FnMut(usize) -> Result<(), Problem>,
) -> Result<Vec<u8>, Problem> {
    let mut deadline = Instant::now() + patience;
    let mut bytes = Vec::new();
    check_declared_size(&body, limit)?;
    while !body.is_end_stream() {
        let chunk = match timeout_at(deadline, body.frame()).await {
            Ok(Some(Ok(frame))) => frame.into_data().unwrap_or_default(),
            Ok(None) => break,
            Ok(Some(Err(_))) => return Err(Code::RequestTimeout.because("the body broke off")),
            Err(_) => return Err(Code::RequestTimeout.because("the body arrived too slowly")),
        };
        check_size((bytes.len() + chunk.len()) as u64, limit)?;
        make_room(chunk.len())?;
        bytes.extend_from_slice(&chunk);
        // Capped, so that a burst cannot pay for a long trickle after it.
        let earned = Duration::from_secs_f64(chunk.len() as f64 / MIN_BYTES_PER_SECOND);
        deadline = (deadline + earned).min(Instant::now() + patience);
    }
    Ok(bytes)
}

pub(crate) fn check_declared_size(body: &Body, limit: u64) -> Result<(), Problem> {
    check_size(body.size_hint().lower(), limit)
}

fn check_size(size: u64, limit: u64) -> Result<(), Problem> {
    if size <= limit {
        return Ok(());
    }
    Err(Code::TooLarge.because(format!("the body is larger than the limit of {limit} bytes")))
}

pub(crate) fn parse_object<T: DeserializeOwned>(json: &[u8]) -> Result<T, Problem> {
    // Serde would also take a struct's fields from an array.
    if !json.trim_ascii_start().starts_with(b"{") {
        return Err(Code::InvalidInput.because("the body must be a JSON object"));
    }
    serde_json::from_slice(json).map_err(|error| {
        let cause: String = error.to_string().chars().take(MAX_CAUSE_CHARS).collect();
        Code::InvalidInput.because(format!("the body is not the expected JSON: {cause}"))
    })
}
