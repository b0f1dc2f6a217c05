//! The sandbox against V8 on Drift and Cascade, whose frames are light and whose runs are short.

use std::{process::Command, time::Instant};

use anyhow::{Context, Result, ensure};
use cpu_time::ProcessTime;
use reprise_game::tape::{Recorder, Tape};
use reprise_replay::{BACKSTOP, Game, Outcome, Package, Sandbox};

use super::{
    GAME_FOLDER, ROUNDS, WARM_UP_ROUNDS,
    v8::{self, Take},
};
use crate::report::median;

pub struct Comparison {
    /// Whole replays, as a server pays for them.
    pub vs_v8: f64,
    /// Without making instances, which V8 is slow at.
    pub steps_vs_v8: f64,
    pub frames_per_cpu_second: f64,
}

struct Run {
    seed: u64,
    frames: u32,
    tape: Vec<u8>,
}

pub fn compare(name: &str, games: usize) -> Result<Comparison> {
    let package = Package::load(format!("{GAME_FOLDER}/../{name}/game.toml"))?;
    let game = Sandbox::new(1)?.compile(&package.manifest, &package.module)?;
    let takes = play(name, games)?;
    let mut v8 = v8::start(name, &package, &takes)?;
    let pack = |seed, inputs: &[u64]| {
        let mut recorder = Recorder::new(package.manifest.input_bits, Vec::new());
        for &input in inputs {
            recorder.record(input);
        }
        Run { seed, frames: recorder.frames(), tape: recorder.finish() }
    };
    let whole: Vec<_> = takes.iter().map(|take| pack(take.seed, &take.inputs)).collect();
    let empty: Vec<_> = takes.iter().map(|take| pack(take.seed, &[])).collect();
    let frames: f64 = whole.iter().map(|run| f64::from(run.frames)).sum();

    let mut rounds = Vec::new();
    for _ in 0..WARM_UP_ROUNDS + ROUNDS {
        let (starting, _) = time(&game, &empty)?;
        let (seconds, outcomes) = time(&game, &whole)?;
        let theirs = v8.time()?;
        let in_order = |outcome: &Outcome| -> Vec<_> {
            package.manifest.stats.iter().filter_map(|it| outcome.stats.get(it).copied()).collect()
        };
        ensure!(
            outcomes.iter().all(|it| it.finished),
            "the script did not finish a game of {name}"
        );
        ensure!(outcomes.iter().map(in_order).eq(theirs.stats), "V8 has other stats for {name}");
        let stepping = theirs.stepping_seconds.context("V8 did not time its steps")?;
        rounds.push(Comparison {
            vs_v8: theirs.cpu_seconds / seconds,
            steps_vs_v8: stepping / (seconds - starting),
            frames_per_cpu_second: frames / seconds,
        });
    }
    let of_rounds =
        |figure: fn(&Comparison) -> f64| median(rounds[WARM_UP_ROUNDS..].iter().map(figure));
    Ok(Comparison {
        vs_v8: of_rounds(|round| round.vs_v8),
        steps_vs_v8: of_rounds(|round| round.steps_vs_v8),
        frames_per_cpu_second: of_rounds(|round| round.frames_per_cpu_second),
    })
}

fn play(name: &str, games: usize) -> Result<Vec<Take>> {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../games/players/play.mjs");
    let played = Command::new("node").args([script, name, &games.to_string()]).output();
    let played = played.context("cannot start node")?;
    ensure!(played.status.success(), "{}", String::from_utf8_lossy(&played.stderr));
    Ok(serde_json::from_slice(&played.stdout)?)
}

fn time(game: &Game, runs: &[Run]) -> Result<(f64, Vec<Outcome>)> {
    let replay = |run: &Run| {
        let tape = Tape::new(game.manifest().input_bits, run.frames, &run.tape)?;
        Ok(game.replay(run.seed, tape, Instant::now() + BACKSTOP)?)
    };
    let start = ProcessTime::try_now()?;
    let outcomes = runs.iter().map(replay).collect::<Result<_>>()?;
    Ok((start.try_elapsed()?.as_secs_f64(), outcomes))
}
