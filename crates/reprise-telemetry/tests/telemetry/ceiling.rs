use reprise_telemetry::{Schema, Timestamp};

use crate::device::*;

const TABLE: usize = 128;

#[test]
fn a_burst_of_500_passes_and_the_rest_is_held_back_and_counted() {
    let mut device = Device::new();
    assert_eq!(device.fail(0, 2_000), 500);
    assert_eq!((device.stats().queued, device.stats().dropped.held_back), (500, 1_500));

    device.drain();
    let [rollup] = &device.ingested_rollups(FAILED)[..] else { panic!("not one rollup") };
    assert_eq!((device.ingested_rows(), rollup.count, rollup.held_back), (500, 2_000, 1_500));
}

#[test]
fn a_day_at_20_a_second_is_the_burst_and_a_row_every_ten_seconds() {
    let mut device = Device::new();
    device.storm(0, 20, DAY);
    device.drain();
    assert_eq!((device.ingested_rows(), device.ingested_failures()), (500 + 8_639, 20 * 86_400));
}

#[test]
fn each_kind_and_reason_has_its_own_bucket() {
    let mut device = Device::new();
    assert_eq!([device.fail(0, 600), device.fail(1, 600), device.fail(0, 1)], [500, 500, 0]);

    let delivered = device.schema.series("sends_delivered", "direct").unwrap();
    (0..600).for_each(|_| device.emit(delivered, 20));
    assert_eq!(device.stats().queued, 1_500);
}

#[test]
fn a_bucket_refills_by_one_every_ten_seconds_and_only_to_the_burst() {
    let mut device = Device::new();
    device.fail(0, 500);
    for (wait, rows) in [(9_999, 0), (1, 1), (35 * SECOND, 3), (5 * SECOND, 1), (30 * DAY, 500)] {
        device.now += wait;
        assert_eq!(device.fail(0, 1_000), rows, "after {wait} ms");
    }
}

#[test]
fn a_full_bucket_banks_nothing() {
    let mut device = Device::new();
    device.fail(0, 1);
    device.now += DAY + 9 * SECOND;
    assert_eq!(device.fail(0, 1_000), 500);
    device.now += 9 * SECOND;
    assert_eq!(device.fail(0, 1_000), 0);
}

#[test]
fn a_clock_that_goes_back_and_is_put_right_mints_nothing() {
    let mut device = Device::new();
    device.fail(0, 500);
    for jump in [SECOND, HOUR, 3 * DAY, device.now].repeat(3) {
        device.now -= jump;
        assert_eq!(device.fail(0, 10), 0);
        device.restart();
        device.now += jump;
        assert_eq!(device.fail(0, 10), 0, "after {jump} ms back");
    }
    device.now += 10 * SECOND;
    assert_eq!(device.fail(0, 10), 1);
}

#[test]
fn a_clock_that_was_once_years_ahead_does_not_stop_the_pipe() {
    let mut device = Device::new();
    let today = std::mem::replace(&mut device.now, u64::MAX);
    device.fail(0, 500);
    device.now = today;
    assert_eq!(device.fail(0, 10), 0);
    device.now += 30 * SECOND;
    assert_eq!(device.fail(0, 10), 3);
    device.wait(HOUR);
    assert_eq!(device.ingested_failures(), 520);
}

#[test]
fn time_that_passes_while_the_clock_is_days_behind_is_earned_once() {
    let mut device = Device::new();
    device.fail(0, 500);
    device.now -= 3 * DAY;
    assert_eq!(device.fail(0, 500), 0);
    device.now += 100 * SECOND;
    assert_eq!(device.fail(0, 500), 10);
    device.restart();
    device.now += 3 * DAY;
    assert_eq!(device.fail(0, 500), 0);
}

#[test]
fn a_clock_that_was_once_years_ahead_still_mints_nothing_by_going_back_and_forth() {
    let mut device = Device::new();
    let today = std::mem::replace(&mut device.now, 30_000 * DAY);
    device.fail(0, 500);
    for now in [today, today - HOUR].repeat(3) {
        device.now = now;
        assert_eq!(device.fail(0, 500), 0);
    }
}

#[test]
fn a_clock_that_was_a_day_ahead_does_not_stop_the_pipe_later() {
    let mut device = Device::new();
    device.fail(0, 500);
    device.now -= 25 * HOUR;
    device.wait(0);
    for hour in 0..30 {
        device.now += HOUR;
        assert_eq!(device.fail(0, 500), 360, "in hour {hour}");
    }
}

#[test]
fn buckets_that_filled_while_the_app_was_closed_give_up_their_places() {
    let mut device = Device::new();
    (0..TABLE).for_each(|reason| assert_eq!(device.fail(reason, 1), 1));
    device.now += DAY;
    device.restart();
    assert_eq!([device.fail(TABLE, 600), device.fail(TABLE + 1, 600)], [500, 500]);
}

#[test]
fn reasons_past_the_table_share_one_bucket_and_are_still_counted_apart() {
    let mut device = Device::new();
    (0..TABLE).for_each(|reason| assert_eq!(device.fail(reason, 1), 1));
    assert_eq!([TABLE, TABLE + 1, TABLE + 2].map(|n| device.fail(n, 300)), [300, 200, 0]);
    assert_eq!(device.fail(TABLE - 1, 600), 499);

    device.drain();
    let all = device.ingested.values().flat_map(|batch| &batch.series);
    let counts = all.filter(|series| series.reason.as_str() == "r130").map(|it| it.events());
    assert_eq!(counts.sum::<u64>(), 300);
}

#[test]
fn a_reason_that_moves_from_the_shared_bucket_to_its_own_gains_nothing() {
    let mut device = Device::new();
    (0..TABLE).for_each(|reason| assert_eq!(device.fail(reason, 1), 1));
    device.fail(TABLE, 500);
    device.now += 20 * SECOND;
    assert_eq!(device.fail(TABLE + 1, 1), 1);
    device.restart();
    assert_eq!([device.fail(TABLE, 500), device.fail(TABLE + 1, 500)], [1, 1]);
}

#[test]
fn no_restart_new_schema_or_switch_earns_a_fresh_burst() {
    let mut device = Device::new();
    device.fail(7, 500);
    device.restart();
    assert_eq!(device.fail(7, 500), 0);

    device.schema = Schema::new();
    device.schema.count(FAILED, &["r7"]).unwrap();
    device.restart();
    assert_eq!(device.fail(7, 500), 0);

    device.pipe.turn_off();
    device.pipe.turn_on();
    assert_eq!(device.fail(7, 500), 0);

    device.disk.get_mut(&0).unwrap()[5] ^= 1;
    device.crash();
    device.pipe.turn_on();
    assert_eq!(device.fail(7, 500), 0);
}

#[test]
fn a_held_back_event_allocates_nothing_not_even_as_minutes_turn() {
    let mut device = Device::new();
    let delivered = device.schema.series("sends_delivered", "direct").unwrap();
    (0..500).for_each(|_| device.emit(delivered, 20));
    device.fail(0, 500);
    device.restart();

    // Minutes turn as the clock runs backwards, and no bucket refills.
    let allocations = allocation_counter::measure(|| {
        for n in 0..100_000 {
            let now = Timestamp(device.now - n * SECOND);
            device.pipe.emit(now, delivered, n as u32);
            device.pipe.emit(now, device.schema.series(FAILED, "r0").unwrap(), 0);
        }
    });
    assert_eq!((allocations.count_total, device.stats().dropped.held_back), (0, 200_000));
    device.drain();
    assert_eq!(device.ingested_failures(), 100_500);
}
