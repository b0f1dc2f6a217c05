use std::collections::BTreeSet;

use reprise_telemetry::{Name, Schema, SchemaError, wire::Value};

use crate::device::*;

#[test]
fn free_text_an_address_or_an_id_is_no_name() {
    let uuid = "f81d4fae7dec11d0a76500a0c91e6bf6";
    for text in ["", "disk full", "Alice", "alice@example.com", "192.0.2.1", "7", "né", uuid] {
        let refused = Schema::new().count("errors", &[text]);
        assert_eq!(refused, Err(SchemaError::InvalidName(text.into())));
    }
}

#[test]
fn a_declaration_that_clashes_or_is_too_large_changes_nothing() {
    let taken = |name| Err(SchemaError::Taken(Name::new(name).unwrap()));
    let mut schema = Schema::new();
    schema.count("errors", &["io"]).unwrap();
    assert_eq!(schema.time("errors", &["other"]), taken("errors"));
    assert_eq!(schema.count("queue_depth", &["other"]), taken("queue_depth"));
    assert_eq!(schema.count("saves", &["ok", "ok"]), taken("ok"));
    assert_eq!(schema.series("saves", "ok"), Err(SchemaError::Undeclared));

    let names = Vec::from_iter((0..512).map(|n| format!("q{n}")));
    assert_eq!(schema.watch(&names), Err(SchemaError::TooMany));
    schema.watch(&names[1..]).unwrap();
    assert_eq!(schema.series("queue_depth", "q1"), Err(SchemaError::Undeclared));
}

#[test]
fn a_value_keeps_two_digits_so_it_cannot_hold_an_id() {
    let mut device = Device::new();
    for value in [0, 99, 101, 0xC000_0201, u32::MAX] {
        device.emit(device.reason(0), value);
    }
    device.drain();
    let series = &device.ingested.values().next().unwrap().series[0];
    let values: Vec<_> = series.rows.iter().map(|row| row.value.get()).collect();
    assert_eq!(values, [0, 99, 100, 3_200_000_000, 4_200_000_000]);
    assert_eq!(series.rollups[0].peak.get(), 4_200_000_000);

    let spread = (0..10).flat_map(|digits| (0..1_000).map(move |n| 10_u64.pow(digits) * n));
    let all: BTreeSet<_> = spread.filter_map(|n| n.try_into().ok()).map(Value::new).collect();
    assert_eq!(all.len(), 763);
}
