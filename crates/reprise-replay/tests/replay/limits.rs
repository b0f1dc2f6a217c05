use std::time::Instant;

use reprise_replay::Reason;

use crate::util::{Sketch, assert_says, never, play};

const SPIN: &str = "(loop $forever (br $forever))";
const COUNT: &str = "(global.set $score (i64.add (global.get $score) (i64.const 1)))";
/// One for entering the function, four to count and one for the result.
const COUNT_FUEL: u64 = 6;

#[test]
fn a_game_pays_for_its_own_frames_and_nothing_else() {
    for frames in [0, 1, 1_023, 1_024, 1_025, 5_000] {
        let outcome = Sketch { step: COUNT, ..Sketch::default() }.play(&vec![0; frames]).unwrap();
        assert_eq!(outcome.stats["score"], frames as i64);
        assert_eq!(outcome.fuel, COUNT_FUEL * frames as u64, "{frames} frames");
    }
}

#[test]
fn fuel_is_exact_to_the_unit() {
    let play = |limit: String| {
        let manifest = &format!("[limits]\n{limit}");
        let outcome = Sketch { manifest, step: COUNT, ..Sketch::default() }.play(&[0; 10]);
        outcome.map(drop).map_err(|rejection| rejection.reason)
    };
    assert_eq!(play(format!("fuel_per_frame = {COUNT_FUEL}")), Ok(()));
    assert_eq!(play(format!("fuel_per_frame = {}", COUNT_FUEL - 1)), Err(Reason::OutOfFuel));
    assert_eq!(play(format!("fuel_per_run = {}", COUNT_FUEL * 10)), Ok(()));
    assert_eq!(play(format!("fuel_per_run = {}", COUNT_FUEL * 10 - 1)), Err(Reason::OutOfFuel));
    assert_eq!(play(format!("fuel_per_frame = {0}\nfuel_per_run = {0}", i64::MAX)), Ok(()));
}

#[test]
fn instructions_that_would_burn_fuel_too_slowly_cost_more() {
    let items = "(memory 1) (func $zero (result i32) i32.const 0)";
    let fuel = |step| Sketch { items, step, ..Sketch::default() }.play(&[0]).unwrap().fuel;
    for (step, least) in [
        ("(block (br 0))", 5),
        ("(block (br_if 0 (i32.const 1)))", 5),
        ("(block (br_table 0 0 (i32.const 1)))", 5),
        ("(return_call $zero)", 10),
        ("(memory.fill (i32.const 0) (i32.const 0) (i32.const 0))", 30),
        ("(drop (memory.grow (i32.const 0)))", 200),
    ] {
        assert!(fuel(step) - fuel("") >= least, "{step}");
    }
}

#[test]
fn start_up_has_an_allowance_of_its_own() {
    let manifest = "[limits]\nfuel_per_run = 1";
    assert_eq!(Sketch { manifest, init: COUNT, ..Sketch::default() }.score(&[]), 1);

    let endless = Sketch { init: SPIN, ..Sketch::default() }.play(&[]).unwrap_err();
    assert_eq!(endless.reason, Reason::OutOfFuel);
    assert_says(endless, "while starting");
}

#[test]
fn bulk_memory_is_paid_for_by_the_byte() {
    let step = "(memory.fill (i32.const 0) (i32.const 1) (i32.const 1000000))";
    let rejection = Sketch { items: "(memory 16)", step, ..Sketch::default() }.play(&[0, 0]);
    assert_eq!(rejection.unwrap_err().reason, Reason::OutOfFuel);
}

#[test]
fn the_backstop_stops_one_endless_frame_and_frees_the_slot() {
    let manifest = &format!("[limits]\nfuel_per_frame = {0}\nfuel_per_run = {0}", i64::MAX);
    let game = Sketch { manifest, step: SPIN, ..Sketch::default() }.compile().unwrap();
    assert_eq!(play(&game, &[0], Instant::now()).unwrap_err().reason, Reason::TimedOut);
    assert!(play(&game, &[], never()).is_ok());
}

#[test]
fn memory_grows_to_the_limit_and_no_further() {
    let step = "(drop (memory.grow (i32.wrap_i64 (local.get $input))))
                (drop (memory.grow (i32.const 65536)))
                (global.set $score (i64.extend_i32_u (memory.size)))";
    let manifest = "[limits]\nmemory_mib = 1";
    let game = Sketch { manifest, items: "(memory 1)", step, ..Sketch::default() };
    assert_eq!(game.score(&[15]), 16);
    assert_eq!(game.score(&[16]), 1);

    let step = "(if (i32.lt_s (memory.grow (i32.const 16)) (i32.const 0)) (then unreachable))";
    assert_says(Sketch { step, ..game }.play(&[0]).unwrap_err(), "1 MiB of memory");
}

#[test]
fn a_table_stops_growing() {
    let init = "(global.set $score
                  (i64.extend_i32_s (table.grow (ref.null func) (i32.const 1000001))))";
    assert_eq!(Sketch { items: "(table 0 funcref)", init, ..Sketch::default() }.score(&[]), -1);
}

#[test]
fn endless_recursion_traps() {
    let items = "(func $down (call $down))";
    let rejection =
        Sketch { items, init: "(call $down)", ..Sketch::default() }.play(&[]).unwrap_err();
    assert_eq!(rejection.reason, Reason::Trapped);
    assert_says(rejection, "stack");
}

#[test]
fn calling_an_import_traps_and_names_it_and_the_frame() {
    let items = r#"(import "env" "sin" (func $sin))"#;
    let step = "(if (i32.wrap_i64 (local.get $input)) (then (call $sin)))";
    let rejection = Sketch { items, step, ..Sketch::default() }.play(&[0, 0, 1, 0]).unwrap_err();
    assert_eq!(rejection.reason, Reason::Trapped);
    assert_says(rejection, "env.sin at frame 2");
}

#[test]
fn nans_are_canonical() {
    let step = "(global.set $score (i64.reinterpret_f64
                  (f64.div (f64.convert_i64_u (local.get $input)) (f64.const 0))))";
    assert_eq!(Sketch { step, ..Sketch::default() }.score(&[0]), 0x7ff8 << 48);
}

#[test]
fn each_run_starts_from_a_fresh_instance() {
    let step = "(i64.store (i32.const 900000) (i64.add (i64.load (i32.const 900000)) (i64.const 1)))
                (i64.store (i32.const 0) (i64.add (i64.load (i32.const 0)) (i64.const 1)))
                (global.set $score (i64.add (i64.load (i32.const 0)) (i64.load (i32.const 900000))))";
    let game = Sketch { items: "(memory 16)", step, ..Sketch::default() }.compile().unwrap();
    for _ in 0..3 {
        assert_eq!(play(&game, &[0], never()).unwrap().stats["score"], 2);
    }
}

#[test]
fn a_run_starts_in_the_contracts_order() {
    let items = r#"
      (func $note (param i64)
        (global.set $score (i64.add (i64.mul (global.get $score) (i64.const 10)) (local.get 0))))
      (func (export "_initialize") (call $note (i64.const 1)))
      (func (export "reprise_rule") (param i32 i64) (call $note (local.get 1)))"#;
    let manifest = r#"rules = [{ name = "a", value = 2 }, { name = "b", value = 3 }]"#;
    let (init, step) = ("(call $note (i64.const 4))", "(call $note (local.get $input))");
    assert_eq!(Sketch { manifest, items, init, step }.score(&[5, 6]), 123_456);
}
