//! What a player's device says of a run.

use arbitrary::Arbitrary;
use reprise_game::tape::{InputBits, Recorder, Tape};
use reprise_integrity::{
    Key, Play,
    signals::{Thresholds, copied_tape},
};
use reprise_protocol::{Letter, Pause, Timeline, Timings, Verdict};
use sha2::{Digest, Sha256};

use crate::Edit;

const TICKET: &str = "ticket";

pub fn tape((bits, frames, bytes): (u8, u32, &[u8])) {
    let Some(bits) = InputBits::new(bits) else { return };
    let Ok(tape) = Tape::new(bits, frames, bytes) else { return };
    let mut recorder = Recorder::new(bits, Vec::new());
    tape.inputs().for_each(|input| recorder.record(input));
    assert_eq!((recorder.frames(), &recorder.finish()[..]), (frames, bytes));
}

pub fn letter(bytes: &[u8]) {
    if let Ok(letter) = Letter::decode(bytes) {
        assert_eq!(Letter::decode(&letter.encode()), Ok(letter));
    }
    if let Ok(verdict) = Verdict::decode(bytes) {
        assert_eq!(Verdict::decode(&verdict.encode()).as_ref(), Ok(&verdict));
        assert!(Verdict::decode(&verdict.encode_within(bytes.len() / 2)).is_ok());
    }
}

#[derive(Debug, Arbitrary)]
pub struct Run<'a> {
    tick_rate: Option<u16>,
    millis: u32,
    /// True ones, each so many frames and milliseconds after the last.
    stamps: Vec<(u8, u16)>,
    pauses: Vec<(u32, u32)>,
    timings: (u32, Vec<u32>),
    edits: Vec<Edit<'a>>,
    stored_sketch: &'a [u8],
    tape: &'a [u8],
}

pub fn timeline(run: Run) {
    let (key, thresholds) = (Key::new(&[7; 32]), Thresholds::default());
    let (mut frames, mut now) = (0, 0);
    let stamps = run.stamps.iter().map(|&(more_frames, more_millis)| {
        (frames, now) = (frames + usize::from(more_frames), now + i64::from(more_millis));
        let digest = Sha256::digest(run.tape.get(..frames).unwrap_or_default());
        key.stamp(TICKET, frames as u32, &digest.into(), now)
    });
    let timeline = Timeline {
        stamps: stamps.collect(),
        pauses: run.pauses.iter().map(|&(after, millis)| Pause { after, millis }).collect(),
        timings: Timings { lap_frames: run.timings.0, millis: run.timings.1 },
    };
    let mut json = serde_json::to_vec(&timeline).expect("it is plain data");
    run.edits.iter().for_each(|edit| edit.apply(&mut json));

    let play = Play {
        ticket: TICKET,
        issued_at: 0,
        received_at: run.millis.into(),
        is_fresh: true,
        shared_seed: Some(1),
        tick_rate: run.tick_rate.map(|rate| u32::from(rate) % 1_000 + 1),
        input_bits: InputBits::new(8).expect("it is in range"),
        analog_mask: 0,
        frames: run.tape.len() as u32,
        tape: run.tape,
        timeline: &json,
    };
    let inspection = play.inspect(&key, &thresholds);
    assert!(inspection.paused.is_err() || !run.stamps.is_empty(), "it is witnessed by nothing");
    if let Some(sketch) = inspection.sketch {
        copied_tape(&sketch, run.stored_sketch, String::new(), false, &thresholds);
    }
}
