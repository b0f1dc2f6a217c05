//! The bytes of version 1, which every later release must read.

use reprise_protocol::*;

fn accepted(boards: usize) -> Verdict {
    let standing = Some(Standing { rank: 2, improved: true });
    Verdict::Accepted(Accepted {
        id: "t".into(),
        frames: 3,
        finished: true,
        stats: [("s".into(), -1)].into(),
        level: Level::Online,
        not_witnessed: None,
        boards: vec![Placing { board: "main".into(), standing, reason: None }; boards],
        receipt: "r".into(),
    })
}

#[test]
fn the_bytes_are_fixed() {
    let (id, game, version) = ("t".into(), "g".into(), "v".into());
    let ticket = Ticket { id, game, version, seed: 300, expires_at: 1 };
    let (claimed, timeline) = (Stats::new(), Vec::new());
    let run = Letter::Run(Run { ticket, frames: 2, tape: vec![0xab], claimed, timeline });

    assert_eq!(hex::encode(run.encode()), "b100017401670176ac02020201ab0000");
    assert_eq!(
        hex::encode(accepted(1).encode()),
        "b1000174030101017301010001046d61696e010201000172"
    );
    assert_eq!(Letter::decode(&run.encode()), Ok(run));
}

#[test]
fn other_bytes_are_refused_by_name() {
    let bytes = accepted(1).encode();
    for bad in [&b""[..], b"hello", &bytes[..bytes.len() - 1], &[&bytes[..], &[0]].concat()] {
        assert_eq!(Verdict::decode(bad), Err(DecodeError::Malformed));
    }
    assert_eq!(Verdict::decode(&[0xb2, 0]), Err(DecodeError::Newer));
}

#[test]
fn a_verdict_that_is_too_long_keeps_what_matters() {
    assert_eq!(accepted(3).encode_within(512), accepted(3).encode());

    let bytes = accepted(1_000).encode_within(512);
    let Ok(Verdict::Accepted(run)) = Verdict::decode(&bytes) else { panic!("not accepted") };
    assert!(bytes.len() <= 512 && run.level == Level::Online && run.boards[0].standing.is_some());

    let refused = Verdict::Refused { code: "trapped".into(), detail: "é".repeat(999) };
    assert!(refused.encode_within(512).len() <= 512);
}

#[test]
fn a_stopwatch_asks_for_stamps_notices_pauses_and_keeps_few_laps() {
    let mut stopwatch = Stopwatch::start(10, 5_000);
    let time_of = |frame: u64| 5_000 + frame * 100 + if frame > 25 { 7_000 } else { 0 };
    let due: Vec<_> = (1..=1_005).filter(|&frame| stopwatch.frame(time_of(frame))).collect();
    assert_eq!(due[..3], [10, 40, 70]);

    let Timeline { pauses, timings, .. } = stopwatch.stop(time_of(1_005) + 900);
    assert_eq!(pauses, [Pause { after: 25, millis: 7_000 }, Pause { after: 1_005, millis: 800 }]);
    assert_eq!(timings, Timings { lap_frames: 20, millis: vec![2_000; 50] });
}

#[test]
fn a_game_that_races_ahead_asks_for_a_stamp_a_second_at_most() {
    let mut stopwatch = Stopwatch::start(60, 0);
    assert_eq!((0..5_000).filter(|&millis| stopwatch.frame(millis)).count(), 4);
}
