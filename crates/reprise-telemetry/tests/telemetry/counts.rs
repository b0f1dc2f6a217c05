use reprise_telemetry::{
    Answer, Timestamp,
    wire::{QUEUE_DEPTH, Span},
};

use crate::device::*;

#[test]
fn each_minute_has_its_counts_its_histogram_and_its_deepest_queue() {
    let mut device = Device::new();
    let (start, outbox) = (device.now / SECOND, device.schema.queue("outbox").unwrap());
    let delivered = device.schema.series("sends_delivered", "direct").unwrap();
    for (wait, latency, depth) in [(0, 0, 3), (59_999, 5, 9), (0, 7, 4), (1, 1, 2)] {
        device.wait(wait);
        device.emit(delivered, latency);
        device.pipe.depth(Timestamp(device.now), outbox, depth);
    }
    device.drain();

    let minutes = device.ingested_rollups("sends_delivered").into_iter();
    let minutes: Vec<_> = minutes.map(|it| (it.start - start, it.count, it.latency)).collect();
    assert_eq!(minutes, [(0, 3, vec![1, 0, 0, 2]), (60, 1, vec![0, 1])]);
    let depths = device.ingested_rollups(QUEUE_DEPTH).into_iter().map(|it| it.peak.get());
    assert_eq!((depths.collect::<Vec<_>>(), device.stats().handed), (vec![9, 2], 4));
}

#[test]
fn three_days_offline_with_restarts_trim_rows_and_lose_no_count() {
    let mut device = Device::with(|limits| limits.store_bytes = SMALL_STORE);
    device.answer = Answer::Lost;
    for _ in 0..3 * 24 {
        device.storm(0, 15, HOUR);
        device.restart();
        assert!(device.bytes_of_batches_on_disk() <= SMALL_STORE as usize);
    }
    device.drain();

    let stats = device.stats();
    assert!(stats.dropped.trimmed > 10_000, "the store's cap did not engage: {stats:?}");
    assert_eq!(stats.sent + stats.dropped.trimmed, 500 + 3 * 8_640 - 1);
    assert_eq!((device.ingested_failures(), stats.uncounted), (3 * 86_400 * 15, 0));
    assert_eq!(device.ingested_rows(), stats.sent);
}

#[test]
fn old_minutes_merge_into_hours_and_then_days_and_every_count_keeps_its_day() {
    let mut device = Device::with(|limits| limits.store_bytes = SMALL_STORE);
    let (start, reasons) = (device.now, Vec::from_iter((0..20).map(|n| device.reason(n))));
    device.answer = Answer::Lost;
    for _ in 0..12 * DAY / (20 * MINUTE) {
        reasons.iter().for_each(|&reason| device.emit(reason, 0));
        device.wait(20 * MINUTE);
        assert!(device.bytes_of_batches_on_disk() <= SMALL_STORE as usize);
    }
    device.drain();

    let (rollups, mut days) = (device.ingested_rollups(FAILED), [0; 12]);
    for rollup in &rollups {
        days[((rollup.start * SECOND - start) / DAY) as usize] += rollup.count;
    }
    assert_eq!(days, [20 * 72; 12]);
    for span in [Span::Minute, Span::Hour, Span::Day] {
        assert!(rollups.iter().any(|rollup| rollup.span == span), "no {span:?}");
    }
    assert!(device.stats().merges > 0);
}

#[test]
fn a_year_offline_with_every_reason_failing_loses_no_count() {
    let mut device = Device::with(|limits| limits.store_bytes = SMALL_STORE);
    let reasons = Vec::from_iter((0..300).map(|n| device.reason(n)));
    device.answer = Answer::Lost;
    for _ in 0..73 {
        reasons.iter().for_each(|&reason| device.emit(reason, 0));
        device.wait(5 * DAY);
        assert!(device.bytes_of_batches_on_disk() <= SMALL_STORE as usize);
    }
    device.drain();
    assert_eq!(device.ingested_failures(), 73 * 300);
    assert!(device.ingested_rollups(FAILED).iter().any(|rollup| rollup.span == Span::Days));
}

#[test]
fn an_app_whose_names_keep_changing_still_keeps_to_the_store_and_knows_what_it_lost() {
    let mut device = Device::with(|limits| limits.store_bytes = SMALL_STORE);
    device.answer = Answer::Lost;
    for release in 0..20 {
        let reasons = Vec::from_iter((0..300).map(|n| format!("r{release}_{n}")));
        device.schema = Default::default();
        device.schema.count(FAILED, &reasons).unwrap();
        device.restart();
        reasons.iter().for_each(|it| device.emit(device.schema.series(FAILED, it).unwrap(), 0));
        device.flush();
        assert!(device.bytes_of_batches_on_disk() <= SMALL_STORE as usize);
    }
    device.drain();
    assert!(device.stats().uncounted > 0);
    assert_eq!(device.ingested_failures() + device.stats().uncounted, 20 * 300);
}

#[test]
fn rows_expire_after_a_week_and_their_counts_do_not() {
    let mut device = Device::new();
    device.answer = Answer::Lost;
    for rows in [1, 10] {
        device.fail(0, rows);
        device.flush();
    }
    device.wait(7 * DAY - 1);
    assert_eq!(device.stats().dropped.expired, 0);
    device.wait(1);
    device.drain();
    assert_eq!((device.stats().dropped.expired, device.ingested_failures()), (10, 11));
}
