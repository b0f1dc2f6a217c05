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
        boards: vec![Placing { board: "main".into(), standing, reason: None }; boards],
        receipt: "r".into(),
    })
}

#[test]
fn the_bytes_are_fixed() {
    let (id, game, version) = ("t".into(), "g".into(), "v".into());
    let ticket = Ticket { id, game, version, seed: 300, expires_at: 1 };
    let run = Letter::Run(Run { ticket, frames: 2, tape: vec![0xab], claimed: Stats::new() });

    assert_eq!(hex::encode(run.encode()), "b100017401670176ac02020201ab00");
    assert_eq!(hex::encode(accepted(1).encode()), "b10001740301010173010101046d61696e010201000172");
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
