use reprise_integrity::{Key, Millis, NotWitnessed::*, signals::Flag};
use reprise_protocol::Timings;
use sha2::{Digest, Sha256};

use crate::run::{Run, numbers};

/// A frame lasts 100 ms, and ends in the middle of a byte.
fn run(frames: usize) -> Run {
    Run::of(Some(10), 3, numbers(1).take(frames))
}

/// A minute with a stamp every five seconds, each as late as `lag` says.
fn minute(lag: impl Fn(u32) -> Millis) -> Run {
    run(600).stamped((50..=600).step_by(50).map(|at| (at, i64::from(at) * 100 + lag(at))))
}

#[test]
fn the_format_of_a_stamp_is_fixed() {
    let stamp = Key::new(&[7; 32]).stamp("ticket", 60, &[1; 32], 1_000);
    assert_eq!(stamp, "ATwAAADoAwAAAAAAAJgZtuAMzferehViBMwvw_Q");
}

#[test]
fn a_stamp_covers_exactly_its_frames_at_any_width() {
    for bits in [1, 3, 8, 13, 64] {
        for frames in 1..=17 {
            let run = Run::of(Some(100), bits, numbers(2).take(20)).stamped([(frames, 0)]);
            let changed_at = |frame: u32| {
                let mut run = run.clone();
                run.inputs[frame as usize] ^= 1 << (bits - 1);
                run.inspect().paused
            };
            assert_eq!((changed_at(frames - 1), changed_at(frames)), (Err(BadStamp), Ok(0)));
        }
    }
}

#[test]
fn a_stamp_that_is_altered_or_misplaced_is_bad() {
    let honest = run(20).stamped([(10, 1_000), (20, 2_000)]);
    assert_eq!(honest.inspect().paused, Ok(0));
    let [first, last] = <[String; 2]>::try_from(honest.timeline.stamps.clone()).unwrap();
    let digest = Sha256::digest(honest.tape(10)).into();
    let altered = (0..first.len()).map(|at| {
        let other = if &first[at..=at] == "A" { "Q" } else { "A" };
        vec![format!("{}{other}{}", &first[..at], &first[at + 1..])]
    });
    let misplaced = [
        vec![last, first.clone()],
        vec![first.clone(), first.clone()],
        vec![first[..20].into()],
        vec![Key::new(&[8; 32]).stamp("ticket", 10, &digest, 1_000)],
        vec![crate::run::key().stamp("another", 10, &digest, 1_000)],
        run(21).stamped([(21, 2_100)]).timeline.stamps,
    ];
    for stamps in altered.chain(misplaced) {
        let mut run = honest.clone();
        run.timeline.stamps = stamps;
        assert_eq!(run.inspect().paused, Err(BadStamp), "{:?}", run.timeline.stamps);
    }
}

#[test]
fn the_pace_has_these_edges() {
    let after = |frame, lag| move |at| if at > frame { lag } else { 0 };
    let creeping = |last: Millis| move |at| 3_000 + (last - 3_000) * i64::from(at) / 600;
    let cases = [
        ("a slow start", minute(|_| 5_050), Ok(0)),
        ("a slower start", minute(|_| 5_051), Err(TooSlow)),
        ("all that can be lost", minute(creeping(5_600)), Ok(0)),
        ("more", minute(creeping(5_601)), Err(TooSlow)),
        ("a slip", minute(after(300, 2_050)), Ok(0)),
        ("a rewind", minute(after(300, 2_051)), Err(TooSlow)),
        ("running ahead", minute(|at| -i64::from(at) * 10), Err(TooFast)),
        ("ahead, then slow", minute(|at| if at <= 300 { -2_000 } else { 500 }), Err(TooSlow)),
        ("lost stamps", run(200).stamped([(100, 10_000), (200, 20_000)]), Ok(0)),
        ("a first gap", run(101).stamped([(101, 10_100)]), Err(Gap)),
        ("a gap", run(111).stamped([(10, 1_000), (111, 11_100)]), Err(Gap)),
        ("a last gap", run(111).stamped([(10, 1_000)]).received_at(11_100), Err(Gap)),
        ("no last stamp", run(60).stamped([(10, 1_000)]).received_at(8_050), Ok(0)),
        ("a slow finish", run(60).stamped([(10, 1_000)]).received_at(8_051), Err(TooSlow)),
        ("a slow upload", minute(|_| 0).received_at(900_000), Ok(0)),
        ("a pause", minute(after(300, 9_000)).paused(320, 9_000), Ok(9_000)),
        ("after a stamp", minute(after(300, 9_000)).paused(300, 9_000), Ok(9_000)),
        ("before a stamp", minute(after(299, 9_000)).paused(300, 9_000), Ok(9_000)),
        ("declared late", minute(after(300, 9_000)).paused(351, 9_000), Err(TooSlow)),
        ("declared short", minute(after(300, 9_000)).paused(320, 6_000), Err(TooSlow)),
        ("not needed", minute(after(300, 900)).paused(320, 900), Ok(0)),
        ("two", minute(after(300, 9_000)).paused(310, 4_000).paused(320, 5_000), Ok(9_000)),
        ("out of order", minute(|_| 0).paused(2, 1).paused(1, 1), Err(BadTimeline)),
    ];
    for (name, run, expected) in cases {
        assert_eq!(run.inspect().paused, expected, "{name}");
    }
}

#[test]
fn timings_are_held_against_the_stamps_and_against_the_game() {
    let flags = |mut run: Run, lap_frames, lap_millis| {
        run.timeline.timings = Timings { lap_frames, millis: vec![lap_millis; 6] };
        let flags = run.inspect().flags.into_iter();
        flags.filter(|flag| flag.signal() == "timing_drift").collect::<Vec<_>>()
    };
    let slow = || minute(|at| i64::from(at) * 25);
    let asleep = minute(|at| if at > 300 { 600_000 } else { 0 });
    let clocks = Flag::ClocksDiffer { device_millis: 50_000, server_millis: 62_500 };
    let slowly = Flag::PlayedSlowly { device_millis: 75_000, game_millis: 60_000 };

    assert_eq!(flags(slow(), 100, 10_000), [clocks]);
    assert_eq!(flags(slow(), 100, 12_500), std::slice::from_ref(&slowly));
    assert_eq!(flags(run(600), 100, 12_500), [slowly]);
    assert_eq!(flags(asleep, 100, 10_000), []);
    for lap_frames in [0, 1, u32::MAX / 6, u32::MAX] {
        assert!(flags(slow(), lap_frames, u32::MAX).len() <= 1);
    }
}
