//! What the default limits cost when a run uses them up, to set against the backstop.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use asteroids_bot::INPUT_BITS;
use cpu_time::ProcessTime;
use reprise_game::tape::Tape;
use reprise_replay::{BACKSTOP, Outcome, Package, Reason, Rejection, Sandbox};

use crate::{
    replay::GAME_FOLDER,
    report::{self, Target},
};

/// An endless loop burns fuel at a steady rate, so it is timed on a tenth and scaled.
const SAMPLED: u64 = 10;

const ARITHMETIC: &str =
    "(local.set $x (i32.add (i32.mul (local.get $x) (i32.const 5)) (i32.const 1)))
     (i32.store (i32.const 0) (local.get $x))";
const BULK_MEMORY: &str = "(memory.fill (i32.const 0) (i32.const 1) (i32.const 0x4000000))";
/// Each address depends on the load before it, and the 64 MiB fit in no cache.
const CACHE_MISSES: &str = "
    (local.set $x (i32.and (i32.const 0x3ffffff)
      (i32.add (i32.add (i32.mul (local.get $x) (i32.const 1664525)) (i32.const 1013904223))
               (i32.load8_u (local.get $x)))))";

/// Loops that do the least for their fuel. `$x` is 0, which the compiler cannot know.
const ENDLESS: [(&str, &str); 17] = [
    ("arithmetic_seconds", ARITHMETIC),
    ("bulk_memory_seconds", BULK_MEMORY),
    ("br_seconds", ""),
    ("br_if_seconds", "(br_if $again (local.get $one)) unreachable"),
    ("br_table_seconds", "(block (br_table 0 $again 0 (local.get $one))) unreachable"),
    ("return_call_seconds", "(return_call $tail)"),
    ("return_call_indirect_seconds", "(return_call $indirect)"),
    ("memory_grow_seconds", "(drop (memory.grow (local.get $one)))"),
    ("memory_fill_seconds", "(memory.fill (local.get $x) (local.get $x) (local.get $x))"),
    ("memory_copy_seconds", "(memory.copy (local.get $x) (local.get $one) (local.get $x))"),
    ("memory_init_seconds", "(memory.init $bytes (local.get $x) (local.get $x) (local.get $x))"),
    ("table_grow_seconds", "(drop (table.grow (ref.null func) (local.get $one)))"),
    ("table_fill_seconds", "(table.fill (local.get $one) (ref.null func) (local.get $one))"),
    ("table_copy_seconds", "(table.copy (local.get $one) (local.get $x) (local.get $one))"),
    ("table_init_seconds", "(table.init $funcs (local.get $one) (local.get $x) (local.get $one))"),
    ("elem_drop_seconds", "(elem.drop $funcs)"),
    ("ref_func_seconds", "(drop (ref.func $tail))"),
];

pub fn run() -> Result<()> {
    let mut package = Package::load(format!("{GAME_FOLDER}/game.toml"))?;
    let frames = package.manifest.limits.max_frames;
    let bot = asteroids_bot::play(1, 36_000);
    // The bot's inputs, over and over, steer a ship that cannot run out of lives.
    let tape_bytes = INPUT_BITS.tape_bytes(frames) as usize;
    let tape: Vec<_> = bot.tape.iter().copied().cycle().take(tape_bytes).collect();
    let tape = Tape::new(INPUT_BITS, frames, &tape)?;
    for rule in &mut package.manifest.rules {
        match rule.name.as_str() {
            "points_per_life" => rule.value = 1,
            "safe_frames" => rule.value = 1_000_000,
            _ => {}
        }
    }
    let (longest, longest_seconds) = time(&package, tape)?;
    let longest = longest?;

    let to_burn_the_fuel = |work: &str| -> Result<f64> {
        let (end, seconds) = time(&endless(&package, work)?, tape)?;
        ensure!(
            end.is_err_and(|end| end.reason == Reason::OutOfFuel),
            "it did not run out of fuel"
        );
        Ok(seconds * SAMPLED as f64)
    };
    let backstop = Target::AtMost(BACKSTOP.as_secs_f64());
    let mut rows = vec![
        ("longest_run_seconds", longest_seconds, backstop),
        ("longest_run_fuel", longest.fuel as f64, Target::None),
        ("game_fuel_per_second", longest.fuel as f64 / longest_seconds, Target::None),
    ];
    for (name, work) in ENDLESS {
        rows.push((name, to_burn_the_fuel(work)?, backstop));
    }
    rows.push(("cache_misses_seconds", to_burn_the_fuel(CACHE_MISSES)?, Target::None));
    report::print(&rows);
    Ok(())
}

/// A game whose first frame does `work` for ever.
fn endless(like: &Package, work: &str) -> Result<Package> {
    let module = wat::parse_str(format!(
        r#"(module (memory 1024) (data $bytes "a")
          (table 2 2 funcref) (elem (i32.const 0) $indirect) (elem $funcs func $tail)
          (func $tail (result i32) (return_call $tail))
          (func $indirect (result i32) (return_call_indirect (result i32) (i32.const 0)))
          (func (export "reprise_rule") (param i32 i64))
          (func (export "reprise_init") (param i64) {BULK_MEMORY})
          (func (export "reprise_stat") (param i32) (result i64) i64.const 0)
          (func (export "reprise_step") (param i64) (result i32) (local $x i32) (local $one i32)
            (local.set $x (i32.sub (i32.load8_u (i32.const 0)) (i32.const 1)))
            (local.set $one (i32.add (local.get $x) (i32.const 1)))
            (loop $again {work} (br $again))
            unreachable))"#
    ))?;
    let mut package = Package { module, ..like.clone() };
    package.manifest.limits.fuel_per_run /= SAMPLED;
    Ok(package)
}

fn time(package: &Package, tape: Tape) -> Result<(Result<Outcome, Rejection>, f64)> {
    let game = Sandbox::new(1)?.compile(&package.manifest, &package.module)?;
    let start = ProcessTime::try_now()?;
    let end = game.replay(1, tape, Instant::now() + Duration::from_hours(1));
    Ok((end, start.try_elapsed()?.as_secs_f64()))
}
