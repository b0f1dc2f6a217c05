use std::time::Duration;

use reprise_telemetry::{Answer, Limits, NewerFormat, Pipe, Timestamp};

use crate::device::*;

fn later(code: u16, seconds: u64) -> Answer {
    Answer::Status { code, retry_after: Some(Duration::from_secs(seconds)) }
}

/// Lets time pass up to the next request, and returns how many seconds that took.
fn next_request(device: &mut Device) -> u64 {
    let (start, requests) = (device.now, device.requests.len());
    while device.requests.len() == requests {
        assert!(device.now - start < 2 * DAY, "no request came");
        device.wait(SECOND);
    }
    (device.now - start) / SECOND
}

fn five_stored_batches() -> Device {
    let mut device = Device::new();
    device.answer = Answer::Lost;
    for _ in 0..5 {
        device.fail(0, 10);
        device.flush();
        device.wait(DAY);
    }
    assert_eq!(device.disk.len(), 1 + 5);
    device
}

#[test]
fn an_event_waits_a_quarter_of_an_hour_for_others_and_an_idle_pipe_does_nothing() {
    let mut device = Device::new();
    device.fail(0, 1);
    assert_eq!(next_request(&mut device), 15 * 60);
    device.pipe.tick(Timestamp(device.now + DAY));
    assert_eq!((device.pipe.take_changes(), device.pipe.take_upload()), (None, None));
}

#[test]
fn each_status_does_what_the_manual_says() {
    let manual = include_str!("../../../../docs/telemetry.md");
    let (_, table) = manual.split_once("| answer | the batch |").unwrap();
    let mut checked = 0;
    for row in table.lines().skip(2).take_while(|line| line.starts_with('|')) {
        let cells: Vec<_> = row.split('|').map(str::trim).collect();
        for code in cells[1].split([' ', ',']).filter_map(|word| word.parse().ok()) {
            let mut device = Device::new();
            device.answer = Answer::status(code);
            device.fail(0, 1);
            device.flush();
            let stats = device.stats();
            let fate = match (stats.sent, stats.dropped.refused, stats.uncounted, stats.queued) {
                (1, 0, 0, 0) => "sent",
                (0, 1, 1, 0) => "dropped",
                (0, 0, 0, 1) => "kept",
                _ => panic!("{stats:?}"),
            };
            assert!(cells[2].starts_with(fate), "after {code} it is {fate}");
            checked += 1;
        }
    }
    assert!(checked >= 10);
}

#[test]
fn the_wait_doubles_to_an_hour_with_jitter_and_outlives_a_crash() {
    let mut device = Device::new();
    device.answer = Answer::status(500);
    device.fail(0, 1);
    device.flush();
    let mut at_the_cap = Vec::new();
    for longest in [30, 60, 120, 240, 480, 960, 1_920, 3_600, 3_600, 3_600] {
        device.crash();
        let wait = next_request(&mut device);
        assert!((longest / 2..=longest).contains(&wait), "{wait} s of at most {longest}");
        at_the_cap.extend(Some(wait).filter(|_| longest == 3_600));
    }
    assert!(at_the_cap.windows(2).all(|pair| pair[0] != pair[1]), "{at_the_cap:?}");
}

#[test]
fn retry_after_is_obeyed_up_to_a_day_and_a_bad_key_waits_an_hour() {
    let cases =
        [(later(429, 600), 600), (later(503, u64::MAX), 86_400), (Answer::status(401), 3_600)];
    for (answer, least) in cases {
        let mut device = Device::new();
        device.answer = answer;
        device.fail(0, 1);
        device.flush();
        device.flush();
        assert!((least..=least + 15).contains(&next_request(&mut device)), "{answer:?}");
    }
}

#[test]
fn a_million_failures_while_the_ingest_answers_429_take_bounded_room() {
    let mut device = Device::with(|limits| limits.store_bytes = SMALL_STORE);
    device.answer = later(429, 60);
    let memory = allocation_counter::measure(|| {
        for minute in 0..1_000 {
            device.fail(minute % 100, 1_000);
            device.wait(MINUTE);
            assert!(device.disk.values().map(Vec::len).sum::<usize>() < 2 * SMALL_STORE as usize);
        }
    });
    assert!(memory.bytes_max < 1 << 20, "{memory:?}");
    let stats = device.stats();
    assert_eq!((stats.handed, stats.sent), (1_000_000, 0));
    assert!(stats.dropped.trimmed > 0);
    device.drain();
    assert_eq!(device.ingested_failures(), 1_000_000);
}

#[test]
fn a_batch_whose_answer_was_lost_comes_again_unchanged_however_full_the_store_gets() {
    let mut device = Device::with(|limits| limits.store_bytes = SMALL_STORE);
    (device.answer, device.lost_ones_arrive) = (Answer::Lost, true);
    for reason in 0..100 {
        device.fail(reason, 500);
        device.wait(HOUR);
        device.crash();
    }
    assert!(device.stats().dropped.trimmed > 0 && device.ingested.len() == 1);
    device.drain();
    assert_eq!((device.ingested_failures(), device.ingested_rows()), (50_000, device.stats().sent));
}

#[test]
fn nothing_is_sent_that_the_disk_does_not_have() {
    let mut device = Device::new();
    device.fail(0, 3);
    device.pipe.flush(Timestamp(device.now));
    assert!(!device.upload());
    device.pipe.take_changes().unwrap();
    device.pipe.save_failed();
    assert!(!device.upload());

    device.save();
    assert!(device.pipe.has_upload());
    device.crash();
    device.drain();
    assert_eq!(device.ingested_failures(), 3);
}

#[test]
fn with_the_second_of_five_batches_corrupt_four_are_sent_and_the_loss_is_counted_once() {
    let mut device = five_stored_batches();
    device.disk.get_mut(&2).unwrap()[9] ^= 1;
    device.crash();
    device.requests.clear();
    device.drain();
    device.restart();
    device.wait(DAY);

    let stats = device.stats();
    assert_eq!((device.requests.len(), device.ingested_failures()), (4, 40));
    assert_eq!((stats.sent, stats.dropped.corrupt, stats.uncounted), (40, 10, 10));
}

#[test]
fn with_its_own_record_damaged_a_pipe_is_off_and_keeps_its_batches() {
    let mut device = five_stored_batches();
    device.disk.get_mut(&0).unwrap().truncate(3);
    device.crash();
    assert!(!device.pipe.is_on());
    device.pipe.turn_on();
    device.drain();
    assert_eq!((device.stats().sent, device.ingested_failures()), (50, 50));
}

#[test]
fn a_store_of_a_later_release_is_refused() {
    let record = [&[2][..], &crc32fast::hash(&[2]).to_le_bytes()].concat();
    let schema = Default::default();
    let opened = Pipe::open(&schema, Limits::default(), [0; 32], Timestamp(0), [(0, record)]);
    assert_eq!(opened.err(), Some(NewerFormat(2)));
}

#[test]
fn the_daily_budget_caps_the_whole_and_counts_still_get_through() {
    const BUDGET: usize = 64 << 10;
    let mut device = Device::with(|limits| limits.daily_bytes = BUDGET as u32);
    let reasons = Vec::from_iter((0..100).map(|n| device.reason(n)));
    for n in 0..1_000_000_u32 {
        device.emit(reasons[n as usize % 100], n.wrapping_mul(2_654_435_761) >> (n % 29));
        if n % 10_000 == 0 {
            device.wait(30 * MINUTE);
            device.restart();
        }
    }
    device.drain();

    let (first, mut days) = (device.requests[0].0, [0; 30]);
    for (at, bytes) in &device.requests {
        days[((at - first) / DAY) as usize] += bytes + 512;
    }
    assert!(days[0] > BUDGET / 2 && days.iter().all(|&day| day <= BUDGET), "{days:?}");
    assert_eq!(device.ingested_failures(), 1_000_000);
}

#[test]
fn with_half_the_budget_spent_rows_are_held_back_until_the_next_day() {
    let mut device = Device::with(|limits| limits.daily_bytes = 64 << 10);
    while device.fail(0, 1) == 1 {
        device.flush();
    }
    assert!((55..=64).contains(&device.requests.len()), "{}", device.requests.len());
    device.wait(DAY);
    assert_eq!(device.fail(0, 1), 1);
}

#[test]
fn it_is_off_until_it_is_turned_on() {
    let mut device = Device::new();
    device.disk.clear();
    device.crash();
    device.fail(0, 5);
    device.flush();
    assert_eq!((device.stats().handed, device.disk.len(), device.requests.len()), (0, 0, 0));
}

#[test]
fn turning_it_off_erases_the_backlog_and_sends_nothing_more() {
    let mut device = five_stored_batches();
    device.fail(0, 1);
    device.pipe.tick(Timestamp(device.now + HOUR));
    device.save();
    let in_flight = device.pipe.take_upload().unwrap();
    device.requests.clear();

    device.pipe.turn_off();
    device.pipe.answered(Timestamp(device.now), in_flight.id, Answer::status(204));
    device.restart();
    assert!(!device.pipe.is_on() && device.disk.len() == 1);
    device.pipe.turn_on();
    device.wait(DAY);
    device.drain();
    assert_eq!((device.stats().dropped.erased, device.requests.len()), (51, 0));
}
