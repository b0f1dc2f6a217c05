use std::{fs::File, path::PathBuf, process::ExitCode, time::Instant};

use anyhow::{Context, Result};
use reprise_replay::{BACKSTOP, Manifest, Outcome, Package, Rejection, ReplayFile, Sandbox};
use serde_json::json;

#[derive(clap::Args)]
pub struct Args {
    /// The game's manifest
    game_toml: PathBuf,
    /// A replay file; if it has stats, they must match
    replay_json: PathBuf,
    /// Print the verdict as one line of JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let package = Package::load(&args.game_toml)?;
    let file = File::open(&args.replay_json).and_then(ReplayFile::read);
    let file = file.with_context(|| args.replay_json.display().to_string())?;
    let game = Sandbox::new(1)?.compile(&package.manifest, &package.module);
    let game = game.with_context(|| args.game_toml.display().to_string())?;

    let version = package.version();
    if let Some(played) = file.version.as_ref().filter(|&played| *played != version) {
        eprintln!("warning: the run was played on version {played:?}; this game is {version:?}");
    }
    let seed = file.seed.0;
    let verdict = file
        .into_submission()
        .check(&package.manifest)
        .and_then(|run| game.verify(seed, run, Instant::now() + BACKSTOP))
        .map(|verified| verified.outcome);

    if args.json {
        print_json(&verdict)
    } else {
        print_text(&verdict, &package.manifest)
    }
    Ok(if verdict.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn print_json(verdict: &Result<Outcome, Rejection>) {
    let line = match verdict {
        Ok(run) => json!({ "frames": run.frames, "finished": run.finished, "stats": run.stats }),
        Err(rejection) => json!({ "code": rejection.reason.code(), "detail": rejection.detail }),
    };
    println!("{line}");
}

fn print_text(verdict: &Result<Outcome, Rejection>, manifest: &Manifest) {
    let Outcome { frames, finished, stats, fuel } = match verdict {
        Ok(outcome) => outcome,
        Err(rejection) => {
            return println!("Not verified ({}): {rejection}", rejection.reason.code());
        }
    };
    let end = if *finished { "played to the end" } else { "quit before the end" };
    println!("Verified: {frames} frames, {end}, {fuel} fuel");
    for stat in &manifest.stats {
        println!("  {stat} = {}", stats[stat]);
    }
}
