use jiff::{SignedDuration, Timestamp};
use reprise_replay::manifest::{Board, Period};

use crate::util::{HEAD, package};

const NEW_YORK: &str = "time_zone = 'America/New_York'";
const MILLISECOND: SignedDuration = SignedDuration::from_millis(1);

fn board(fields: &[&str]) -> Board {
    let text = format!("{HEAD}[[boards]]\nname = 'a'\n{}", fields.join("\n"));
    package(&text, b"").unwrap().manifest.boards.remove(0)
}

fn at(minute: &str) -> Timestamp {
    format!("{minute}Z").parse().unwrap()
}

fn bounds(period: Option<Period>) -> Option<(Timestamp, Timestamp)> {
    period.map(|period| (period.start, period.end.unwrap()))
}

#[test]
fn a_period_follows_the_wall_clock_of_its_zone() {
    let (daily, sao_paulo) = ("period = 'daily'", "time_zone = 'America/Sao_Paulo'");
    for (fields, start, end) in [
        ([daily, ""], "2026-03-08T00:00", "2026-03-09T00:00"),
        ([daily, NEW_YORK], "2026-03-08T05:00", "2026-03-09T04:00"),
        ([daily, NEW_YORK], "2026-11-01T04:00", "2026-11-02T05:00"),
        // That day had no midnight.
        ([daily, sao_paulo], "2018-11-04T03:00", "2018-11-05T02:00"),
        (["period = 'weekly'", NEW_YORK], "2026-03-02T05:00", "2026-03-09T04:00"),
        (
            ["period = 'monthly'", "time_zone = 'Asia/Tokyo'"],
            "2028-01-31T15:00",
            "2028-02-29T15:00",
        ),
        (["cron = '0 0 * * *'", NEW_YORK], "2026-03-08T05:00", "2026-03-09T04:00"),
        // 02:30 is skipped, and 01:30 comes twice.
        (["cron = '30 2 * * *'", NEW_YORK], "2026-03-08T07:00", "2026-03-09T06:30"),
        (["cron = '30 1,13 * * *'", NEW_YORK], "2026-11-01T05:30", "2026-11-01T18:30"),
        (["cron = '0 * * * *'", NEW_YORK], "2026-11-01T05:00", "2026-11-01T06:00"),
    ] {
        let (board, start, end) = (board(&fields), at(start), at(end));
        for instant in [start, end - MILLISECOND] {
            assert_eq!(bounds(board.period_at(instant)), Some((start, end)), "{fields:?}");
        }
    }
}

#[test]
fn periods_leave_no_gap_and_do_not_overlap_however_the_clocks_change() {
    let changes = [
        ("America/New_York", "2026-03-08T07:00"),
        ("America/New_York", "2026-11-01T06:00"),
        ("Australia/Lord_Howe", "2026-04-04T15:00"),
        ("America/Havana", "2026-11-01T05:00"),
        // Back from 00:01 into the day before; and a whole day skipped.
        ("America/St_Johns", "2010-11-07T02:31"),
        ("Pacific/Apia", "2011-12-30T10:00"),
    ];
    let crons = ["0 0 * * *", "30 1,2 * * *", "45 * * * *"].map(|it| format!("cron = '{it}'"));
    for (zone, change) in changes {
        for schedule in crons.iter().map(String::as_str).chain(["period = 'daily'"]) {
            let board = board(&[schedule, &format!("time_zone = '{zone}'")]);
            let instants = (-9..=9).map(|n| at(change) + SignedDuration::from_mins(20 * n));
            for instant in instants {
                let case = format!("{schedule} in {zone} at {instant}");
                let (start, end) = bounds(board.period_at(instant)).expect(&case);
                assert!((start..end).contains(&instant), "{case}: {start} to {end}");
                for edge in [start, end - MILLISECOND] {
                    assert_eq!(bounds(board.period_at(edge)), Some((start, end)), "{case}");
                }
                assert_eq!(board.period_at(end).unwrap().start, end, "{case}");
            }
        }
    }
}

#[test]
fn starts_and_ends_make_one_period_or_cut_the_first_and_the_last() {
    let limits = "starts = 2030-06-01T12:00:00Z\nends = '2030-06-03T08:00:00+02:00'";
    let (starts, ends) = (at("2030-06-01T12:00"), at("2030-06-03T06:00"));
    let once = board(&[limits, "grace_secs = 60"]);
    let whole = Period { start: starts, end: Some(ends), final_at: Some(at("2030-06-03T06:01")) };
    assert_eq!(once.period_at(starts), Some(whole));

    let daily = board(&[limits, "period = 'daily'"]);
    let (before, after) = (starts - MILLISECOND, ends);
    assert_eq!((daily.period_at(before), daily.period_at(after)), (None, None));
    assert_eq!(bounds(daily.period_nearest(before)), Some((starts, at("2030-06-02T00:00"))));
    assert_eq!(bounds(daily.period_nearest(after)), Some((at("2030-06-03T00:00"), ends)));
}

#[test]
fn the_end_of_the_calendar_has_only_the_all_time_period() {
    let all_time = Period { start: Timestamp::UNIX_EPOCH, end: None, final_at: None };
    assert_eq!(board(&[]).period_at(Timestamp::MAX), Some(all_time));
    for schedule in ["period = 'daily'", "period = 'monthly'", "cron = '0 0 * * *'"] {
        assert_eq!(board(&[schedule]).period_at(Timestamp::MAX), None);
    }
}
