use std::collections::BTreeSet;

use miniz_oxide::{deflate::compress_to_vec_zlib, inflate::decompress_to_vec_zlib};
use proptest::prelude::*;
use reprise_telemetry::{
    Timestamp,
    wire::{Batch, DecodeError, MAX_BYTES, MAX_COUNT},
};
use serde_json::Value as Json;

use crate::device::*;

const GOLDEN_BODY: &str = include_str!("../golden/batch.hex");
const GOLDEN_FIELDS: &str = include_str!("../golden/batch.json");

fn golden_body() -> Vec<u8> {
    hex::decode(GOLDEN_BODY.trim()).unwrap()
}

fn golden() -> Batch {
    Batch::decode(&golden_body()).unwrap()
}

fn body_of(plain: &[u8]) -> Vec<u8> {
    [vec![1], compress_to_vec_zlib(plain, 1)].concat()
}

fn plain(body: &[u8]) -> Vec<u8> {
    decompress_to_vec_zlib(&body[1..]).unwrap()
}

fn fields(json: &Json, path: &str, found: &mut BTreeSet<String>) {
    match json {
        Json::Object(object) => {
            object.iter().for_each(|(name, it)| fields(it, &format!("{path}.{name}"), found));
        }
        Json::Array(items) => items.iter().for_each(|item| fields(item, path, found)),
        _ => drop(found.insert(path[1..].into())),
    }
}

/// Compressors may differ, so what is pinned is what they are given.
#[test]
fn a_pipe_makes_the_golden_batch() {
    let mut device = Device::new();
    device.emit(device.reason(1), 1_234);
    device.now += 61 * SECOND;
    device.emit(device.schema.series("sends_delivered", "direct").unwrap(), 12);
    device.pipe.depth(Timestamp(device.now), device.schema.queue("outbox").unwrap(), 500);
    device.pipe.flush(Timestamp(device.now));
    device.save();
    let body = device.pipe.take_upload().unwrap().body;

    assert_eq!((body[0], plain(&body)), (golden_body()[0], plain(&golden_body())));
    assert_eq!(golden(), serde_json::from_str(GOLDEN_FIELDS).unwrap());
}

#[test]
fn the_privacy_page_lists_every_field_and_no_other() {
    let mut sent = BTreeSet::new();
    fields(&serde_json::to_value(golden()).unwrap(), "", &mut sent);
    let (_, table) = include_str!("../../../../docs/privacy.md").split_once("| field |").unwrap();
    let rows = table.lines().skip(2).take_while(|line| line.starts_with('|'));
    assert_eq!(sent, rows.map(|row| row.split('`').nth(1).unwrap().to_owned()).collect());
}

#[test]
fn a_batch_that_no_pipe_could_make_is_refused_by_name() {
    type Change = fn(&mut Batch);
    let changes: [(Change, &str); 10] = [
        (|batch| batch.series.swap(0, 1), "out of order"),
        (|batch| batch.series[1] = batch.series[2].clone(), "repeated"),
        (|batch| batch.series[0].rollups.clear(), "is empty"),
        (|batch| batch.series[0].rollups[0].count = 1, "a queue has events"),
        (|batch| batch.series[2].rollups[0].start += 1, "does not start"),
        (|batch| batch.series[2].rollups[0].count = MAX_COUNT + 1, "too large"),
        (|batch| batch.series[2].rollups[0].held_back = 2, "held back"),
        (|batch| batch.series[1].rollups[0].latency.resize(33, 0), "too many bins"),
        (|batch| batch.series[1].rollups[0].latency[0] = u64::MAX, "does not add up"),
        (|batch| batch.series[2].rows[0].value = serde_json::from_str("101").unwrap(), "rounded"),
    ];
    for (change, words) in changes {
        let mut batch = golden();
        change(&mut batch);
        let error = Batch::decode(&batch.encode()).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn bytes_that_are_no_batch_are_refused_by_name() {
    let (body, mut text) = (golden_body(), plain(&golden_body()));
    let trailing = body_of(&[&text[..], &[0]].concat());
    let name = text.windows(6).position(|bytes| bytes == b"outbox").unwrap();
    text[name + 3] = b'@';
    for (body, words) in [
        (&[][..], "empty"),
        (&body[..body.len() - 1], "cut short"),
        (&trailing, "bytes follow"),
        (&body_of(&text), "not a name"),
    ] {
        let error = Batch::decode(body).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    assert_eq!(Batch::decode(&[2, 0]), Err(DecodeError::Version(2)));
    assert_eq!(Batch::decode(&body_of(&[0; MAX_BYTES + 1])), Err(DecodeError::TooLarge));
}

proptest! {
    #[test]
    fn a_batch_with_any_bytes_changed_is_refused_or_adds_up(changes: Vec<(u8, u8)>) {
        let mut bytes = plain(&golden_body());
        for (at, byte) in changes.into_iter().take(3) {
            let at = usize::from(at) % bytes.len();
            bytes[at] = byte;
        }
        if let Ok(batch) = Batch::decode(&body_of(&bytes)) {
            prop_assert!(batch.events() <= 3 * MAX_COUNT);
            prop_assert_eq!(Batch::decode(&batch.encode()), Ok(batch));
        }
    }
}
