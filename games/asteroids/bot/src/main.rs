//! The bot's command line.

use std::{hint::black_box, io};

use anyhow::{Context, Result, bail};
use asteroids::World;
use asteroids_bot::{INPUT_BITS, RULES, Run, STATS, play, stats};
use base64::{Engine, prelude::BASE64_STANDARD};
use cpu_time::ProcessTime;
use reprise_game::{Game, tape::Tape};
use serde_json::{Map, Value, json};

const USAGE: &str = "usage:
  asteroids-bot play SEED FRAMES     print the replay file of one game
  asteroids-bot time FRAMES SEED...  play these games, then time a native replay of them all
                                     for each line of standard input";

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.as_slice() {
        [command, seed, frames] if command == "play" => {
            println!("{}", replay_file(&play_as_told(seed, frames)?));
        }
        [command, frames, seeds @ ..] if command == "time" => {
            let runs = seeds.iter().map(|seed| play_as_told(seed, frames));
            let runs = runs.collect::<Result<Vec<_>>>()?;
            for line in io::stdin().lines() {
                line?;
                println!("{}", time_replays(&runs)?);
            }
        }
        _ => bail!(USAGE),
    }
    Ok(())
}

fn play_as_told(seed: &str, frames: &str) -> Result<Run> {
    let seed = seed.parse().with_context(|| format!("{seed:?} is not a seed"))?;
    let frames = frames.parse().with_context(|| format!("{frames:?} is not a number of frames"))?;
    Ok(play(seed, frames))
}

fn replay_file(run: &Run) -> Value {
    let stats = STATS.iter().zip(&run.stats).map(|(&name, &value)| (name.into(), value.into()));
    json!({
        "seed": run.seed.to_string(),
        "frames": run.frames,
        "tape": BASE64_STANDARD.encode(&run.tape),
        "finished": run.finished,
        "stats": stats.collect::<Map<_, _>>(),
    })
}

fn time_replays(runs: &[Run]) -> Result<Value> {
    let start = ProcessTime::try_now()?;
    let stats = runs.iter().map(replay).collect::<Result<Vec<_>>>()?;
    Ok(json!({ "cpu_seconds": start.try_elapsed()?.as_secs_f64(), "stats": stats }))
}

fn replay(run: &Run) -> Result<Vec<i64>> {
    // The module learns its rules at run time, so this build must not fold them in either.
    let mut world = World::new(run.seed, black_box(&RULES));
    for input in Tape::new(INPUT_BITS, run.frames, &run.tape)?.inputs() {
        world.step(input);
    }
    Ok(stats(&world))
}
