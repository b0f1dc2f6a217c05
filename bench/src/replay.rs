//! How fast the sandbox replays the bundled games, against a native build and against V8.

mod light;
mod peer;
mod v8;

use std::{process::Command, time::Instant};

use anyhow::{Context, Result, ensure};
use asteroids_bot::{INPUT_BITS, Run, STATS};
use cpu_time::ProcessTime;
use reprise_game::tape::Tape;
use reprise_replay::{BACKSTOP, Game, Outcome, Package, Sandbox};

use crate::report::{self, Target, median};
use peer::{Peer, Timing};

pub const GAME_FOLDER: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../crates/reprise-server/generated/games/asteroids");
const TEN_MINUTES: u32 = 36_000;
/// Too many frames for a branch predictor to learn by heart.
const GAMES: usize = 12;
const SEEDS_TO_TRY: u64 = 100;
/// These let V8 reach its optimising tier, and are not counted.
const WARM_UP_ROUNDS: usize = 3;
const ROUNDS: usize = 21;

/// Frames per CPU-second on each side, measured back to back.
struct Round {
    sandbox: f64,
    native: f64,
    v8: f64,
}

pub fn run() -> Result<()> {
    let runs = ten_minute_games()?;
    let package = Package::load(format!("{GAME_FOLDER}/game.toml"))?;
    let game = Sandbox::new(1)?.compile(&package.manifest, &package.module)?;
    let takes = runs.iter().map(take).collect::<Result<Vec<_>>>()?;
    let (mut native, mut v8) = (start_native(&runs)?, v8::start("asteroids", &package, &takes)?);

    let mut rounds = Vec::new();
    for _ in 0..WARM_UP_ROUNDS + ROUNDS {
        rounds.push(Round {
            sandbox: speed("the sandbox", &time_sandbox(&game, &runs)?, &runs)?,
            native: speed("the native build", &native.time()?, &runs)?,
            v8: speed("V8", &v8.time()?, &runs)?,
        });
    }

    let of_rounds = |figure: fn(&Round) -> f64| median(rounds[WARM_UP_ROUNDS..].iter().map(figure));
    let fuel = runs.iter().map(|run| Ok(replay(&game, run)?.fuel as f64 / f64::from(run.frames)));
    let fuel = fuel.collect::<Result<Vec<_>>>()?;
    let objects = runs.iter().map(|run| run.mean_objects).sum::<f64>() / GAMES as f64;
    let vs_v8 = of_rounds(|round| round.sandbox / round.v8);
    let (drift, cascade) = (light::compare("drift", 48)?, light::compare("cascade", 400)?);
    report::print(&[
        ("worst_vs_v8", vs_v8.min(drift.vs_v8).min(cascade.vs_v8), Target::AtLeast(0.5)),
        ("vs_native", of_rounds(|round| round.sandbox / round.native), Target::AtLeast(0.8)),
        ("vs_v8", vs_v8, Target::AtLeast(0.6)),
        ("mean_objects", objects, Target::AtLeast(40.0)),
        ("sandbox_frames_per_cpu_second", of_rounds(|round| round.sandbox), Target::None),
        ("native_frames_per_cpu_second", of_rounds(|round| round.native), Target::None),
        ("v8_frames_per_cpu_second", of_rounds(|round| round.v8), Target::None),
        ("fuel_per_frame", fuel.iter().sum::<f64>() / GAMES as f64, Target::None),
        ("worst_game_fuel_per_frame", fuel.iter().copied().fold(0.0, f64::max), Target::None),
        ("drift_vs_v8", drift.vs_v8, Target::AtLeast(0.5)),
        ("drift_steps_vs_v8", drift.steps_vs_v8, Target::None),
        ("drift_frames_per_cpu_second", drift.frames_per_cpu_second, Target::None),
        ("cascade_vs_v8", cascade.vs_v8, Target::AtLeast(0.5)),
        ("cascade_steps_vs_v8", cascade.steps_vs_v8, Target::None),
        ("cascade_frames_per_cpu_second", cascade.frames_per_cpu_second, Target::None),
    ]);
    Ok(())
}

/// The first seeds on which the bot lasts the whole ten minutes.
fn ten_minute_games() -> Result<Vec<Run>> {
    let played = (0..SEEDS_TO_TRY).map(|seed| asteroids_bot::play(seed, TEN_MINUTES));
    let runs: Vec<_> = played.filter(|run| run.frames == TEN_MINUTES).take(GAMES).collect();
    ensure!(runs.len() == GAMES, "the bot survived only {} of {SEEDS_TO_TRY} games", runs.len());
    Ok(runs)
}

fn speed(side: &str, timing: &Timing, runs: &[Run]) -> Result<f64> {
    let agrees = timing.stats.iter().eq(runs.iter().map(|run| &run.stats));
    ensure!(agrees, "{side} computed other stats than the bot; try `cargo xtask generate`");
    Ok(runs.iter().map(|run| f64::from(run.frames)).sum::<f64>() / timing.cpu_seconds)
}

fn time_sandbox(game: &Game, runs: &[Run]) -> Result<Timing> {
    let start = ProcessTime::try_now()?;
    let outcomes = runs.iter().map(|run| replay(game, run)).collect::<Result<Vec<_>>>()?;
    let cpu_seconds = start.try_elapsed()?.as_secs_f64();
    let in_order = |outcome: &Outcome| {
        STATS.iter().filter_map(|&name| outcome.stats.get(name).copied()).collect()
    };
    Ok(Timing {
        cpu_seconds,
        stepping_seconds: None,
        stats: outcomes.iter().map(in_order).collect(),
    })
}

pub fn replay(game: &Game, run: &Run) -> Result<Outcome> {
    let tape = Tape::new(INPUT_BITS, run.frames, &run.tape)?;
    Ok(game.replay(run.seed, tape, Instant::now() + BACKSTOP)?)
}

fn take(run: &Run) -> Result<v8::Take> {
    let inputs = Tape::new(INPUT_BITS, run.frames, &run.tape)?.inputs().collect();
    Ok(v8::Take { seed: run.seed, inputs })
}

fn start_native(runs: &[Run]) -> Result<Peer> {
    let bot = std::env::var_os("ASTEROIDS_BOT_BIN")
        .context("ASTEROIDS_BOT_BIN is not set; `cargo xtask bench replay` builds and sets it")?;
    let seeds = runs.iter().map(|run| run.seed.to_string());
    Peer::start(Command::new(bot).arg("time").arg(TEN_MINUTES.to_string()).args(seeds))
}
