//! A schema, and the pipe that is opened with it.

use alloc::{boxed::Box, vec::Vec};
use core::iter;

use reprise_telemetry::{Answer, Dropped, Limits, Pipe, Schema, Stats, Timestamp};

use crate::host::{self, give, give_number};

fn at(now: f64) -> Timestamp {
    Timestamp(now as u64)
}

#[unsafe(no_mangle)]
extern "C" fn schema_new() -> Box<Schema> {
    Box::default()
}

/// Takes a kind, then its reasons.
#[unsafe(no_mangle)]
extern "C" fn schema_declare(schema: &mut Schema, timed: bool) -> bool {
    let Some(kind) = host::take_text() else { return false };
    let reasons = Vec::from_iter(iter::from_fn(host::take_text));
    if timed { schema.time(&kind, &reasons) } else { schema.count(&kind, &reasons) }.is_ok()
}

/// Takes the names of queues.
#[unsafe(no_mangle)]
extern "C" fn schema_watch(schema: &mut Schema) -> bool {
    schema.watch(&Vec::from_iter(iter::from_fn(host::take_text))).is_ok()
}

/// Takes a seed, then every stored record. Null if a newer release wrote them.
#[unsafe(no_mangle)]
extern "C" fn pipe_open(schema: &Schema, now: f64) -> Option<Box<Pipe>> {
    let seed = host::take_array()?;
    let records = host::take_records().map(|(key, bytes)| (u64::from_be_bytes(key), bytes));
    Pipe::open(schema, Limits::default(), seed, at(now), records).ok().map(Box::new)
}

#[unsafe(no_mangle)]
extern "C" fn pipe_turn(pipe: &mut Pipe, on: bool) {
    if on { pipe.turn_on() } else { pipe.turn_off() }
}

/// Takes a kind and a reason.
#[unsafe(no_mangle)]
extern "C" fn pipe_emit(pipe: &mut Pipe, schema: &Schema, now: f64, value: f64, times: u32) {
    if let Some((kind, reason)) = host::take_text().zip(host::take_text())
        && let Ok(series) = schema.series(&kind, &reason)
    {
        (0..times).for_each(|_| pipe.emit(at(now), series, value as u32));
    }
}

/// Takes a queue's name.
#[unsafe(no_mangle)]
extern "C" fn pipe_depth(pipe: &mut Pipe, schema: &Schema, now: f64, depth: f64) {
    if let Some(Ok(queue)) = host::take_text().map(|name| schema.queue(&name)) {
        pipe.depth(at(now), queue, depth as u32);
    }
}

#[unsafe(no_mangle)]
extern "C" fn pipe_tick(pipe: &mut Pipe, now: f64, flush: bool) {
    if flush { pipe.flush(at(now)) } else { pipe.tick(at(now)) }
}

/// Gives each key that the store should have, and its record, which is empty if it is unchanged.
#[unsafe(no_mangle)]
extern "C" fn pipe_take_changes(pipe: &mut Pipe) -> bool {
    let Some(changes) = pipe.take_changes() else { return false };
    for key in changes.keep {
        give(&key.to_be_bytes());
        give(changes.put.iter().find(|(put, _)| *put == key).map_or(&[], |(_, record)| record));
    }
    true
}

#[unsafe(no_mangle)]
extern "C" fn pipe_saved(pipe: &mut Pipe, succeeded: bool) {
    if succeeded { pipe.saved() } else { pipe.save_failed() }
}

/// Gives an id and a body.
#[unsafe(no_mangle)]
extern "C" fn pipe_take_upload(pipe: &mut Pipe) -> bool {
    let Some(upload) = pipe.take_upload() else { return false };
    give(&upload.id);
    give(&upload.body);
    true
}

/// Takes an id. A status of 0 is no answer.
#[unsafe(no_mangle)]
extern "C" fn pipe_answered(pipe: &mut Pipe, now: f64, status: u16, retry_after: f64) {
    let answer = match status {
        0 => Answer::Lost,
        code => Answer::Status { code, retry_after: Some(host::duration(retry_after)) },
    };
    if let Some(id) = host::take_array() {
        pipe.answered(at(now), id, answer);
    }
}

/// Gives the books, and returns whether the pipe is on.
#[unsafe(no_mangle)]
extern "C" fn pipe_stats(pipe: &Pipe) -> bool {
    let Stats { handed, sent, queued, dropped, uncounted, merges: _ } = pipe.stats();
    let Dropped { held_back, trimmed, expired, refused, corrupt, erased } = dropped;
    [handed, sent, queued, uncounted, held_back, trimmed, expired, refused, corrupt, erased]
        .into_iter()
        .for_each(|count| give_number(count as f64));
    pipe.is_on()
}
