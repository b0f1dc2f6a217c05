use std::{sync::Arc, thread};

use reprise_replay::{Number, Play, PlayError, Reason};

use crate::util::{Sketch, assert_says};

const DRAWS: &str = r#"
    (import "env" "line" (func $line))
    (memory (export "memory") 1)
    (data (i32.const 65534) "ok")
    (func (export "sum") (param i32 i64 f32 f64) (result f64)
      (f64.add
        (f64.convert_i64_s (i64.add (i64.extend_i32_s (local.get 0)) (local.get 1)))
        (f64.add (f64.promote_f32 (local.get 2)) (local.get 3))))
    (func (export "same") (param i32) (result i32) local.get 0)
    (func (export "pair") (result i32 i32) i32.const 1 i32.const 2)
    (func (export "stroke") call $line)
    (func $deep (export "deep") call $deep call $deep)"#;
const ADD: &str = "(global.set $score (i64.add (global.get $score) (local.get $input)))";

fn start(sketch: Sketch) -> Play {
    Play::start(Arc::new(sketch.compile().unwrap()), 0).unwrap()
}

fn drawing() -> Play {
    start(Sketch { items: DRAWS, step: ADD, ..Sketch::default() })
}

fn integer(integer: i64) -> Number {
    Number { integer, real: 0.0 }
}

#[test]
fn an_export_takes_and_returns_each_kind_of_number() {
    let (mut play, real) = (drawing(), |real| Number { integer: 0, real });
    let arguments = [integer(-1), integer(1 << 40), real(0.5), real(0.25)];
    assert_eq!(play.call("sum", &arguments).unwrap(), real((1u64 << 40) as f64 - 0.25));
    assert_eq!(play.call("same", &[integer(u32::MAX.into())]).unwrap(), integer(-1));
}

#[test]
fn a_call_that_cannot_be_made_says_why() {
    let mut play = drawing();
    let mut refusal = |name, arguments: &[Number]| play.call(name, arguments).unwrap_err();
    assert_says(refusal("memory", &[]), "no function \"memory\"");
    assert_says(refusal("same", &[]), "takes 1 arguments, and was given 0");
    assert_says(refusal("same", &[integer(1 << 32)]), "does not fit in an i32");
    assert_says(refusal("pair", &[]), "return at most one");
    assert_says(refusal("reprise_step", &[integer(1)]), "out of step");
    assert_says(play.stat("luck").unwrap_err(), "no stat \"luck\"");
}

#[test]
fn memory_is_read_up_to_its_last_byte() {
    let mut play = drawing();
    assert_eq!(play.read(65_534, 2).unwrap(), b"ok");
    assert_says(play.read(65_534, 3).unwrap_err(), "outside the memory");
    assert_says(play.read(u32::MAX, u32::MAX).unwrap_err(), "outside the memory");
    assert_says(start(Sketch::default()).read(0, 1).unwrap_err(), "exports no \"memory\"");
}

#[test]
fn a_run_goes_on_after_its_drawing_fails_even_on_a_small_stack() {
    let mut play = drawing();
    let story = move || {
        play.step(2).unwrap();
        assert_says(play.call("stroke", &[]).unwrap_err(), "import env.line in stroke");
        assert_says(play.call("deep", &[]).unwrap_err(), "stack");
        play.step(3).unwrap();
        play.stat("score").unwrap()
    };
    let small = thread::Builder::new().stack_size(256 << 10);
    assert_eq!(small.spawn(story).unwrap().join().unwrap(), 5);
}

#[test]
fn the_frames_share_the_fuel_that_a_replay_would_give_them() {
    let sketch =
        || Sketch { manifest: "[limits]\nfuel_per_run = 60", step: ADD, ..Sketch::default() };
    assert_eq!(sketch().play(&[1; 10]).unwrap().fuel, 60);

    let mut play = start(sketch());
    for _ in 0..10 {
        play.step(1).unwrap();
        play.stat("score").unwrap();
    }
    for _ in 0..2 {
        let Err(PlayError::Module(fault)) = play.step(1) else { panic!("it had fuel left") };
        assert_eq!((fault.reason, play.frames()), (Reason::OutOfFuel, 11));
    }
}

#[test]
fn a_frame_that_failed_halfway_leaves_no_stats_to_claim() {
    let step = format!("{ADD} (if (i64.eq (local.get $input) (i64.const 9)) (then unreachable))");
    let mut play = start(Sketch { step: &step, ..Sketch::default() });
    play.step(1).unwrap();
    assert_eq!(play.stats().unwrap()["score"], 1);
    play.step(9).unwrap_err();
    assert_says(play.stats().unwrap_err(), "at frame 1");
}
