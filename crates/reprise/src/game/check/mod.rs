//! `reprise game check`: finding what would reject an honest player, before there is one.
//!
//! Each tape is played as the server would, then with the stats read after every frame, then with
//! drawing between the frames, and then with a browser's NaNs. All four must agree.

mod against;
mod drawing;
mod examiner;
mod finding;
mod measuring;
mod random;
mod recorded;
mod report;
mod starting;
mod suggestion;
mod take;
mod watching;
mod words;

use std::{
    num::NonZeroU32,
    path::{Path, PathBuf},
    process::ExitCode,
    thread,
};

use anyhow::{Context, Result, anyhow, ensure};
use indicatif::ProgressBar;
use rayon::prelude::*;
use reprise_replay::{Package, probe::Probe};

use super::build;
use crate::harmless;
use examiner::{Examiner, Results};
use report::Report;
pub use starting::ensure_starts;

/// Each holds a game's memory and a tape.
const MAX_JOBS: u16 = 8;

#[derive(clap::Args)]
pub struct Args {
    /// The game's folder, or its game.toml
    #[arg(default_value = ".")]
    game: PathBuf,
    /// Also play this replay file, or each .json file in this folder; may be repeated
    #[arg(long, value_name = "FILE_OR_FOLDER")]
    replay: Vec<PathBuf>,
    /// How many random tapes to play
    #[arg(long, value_name = "N", default_value_t = 32)]
    tapes: u32,
    /// The longest random tape [default: two minutes of play, or 1000 moves]
    #[arg(long, value_name = "N")]
    frames: Option<NonZeroU32>,
    /// Picks the random tapes
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// An export to call between frames; may be repeated [default: reprise_draw, and any that the view names]
    #[arg(long, value_name = "EXPORT")]
    draw: Vec<String>,
    /// Where to save the tape that shows each finding [default: findings, beside the manifest]
    #[arg(long, value_name = "FOLDER")]
    save: Option<PathBuf>,
    /// Check the module as it is, without running the manifest's build command
    #[arg(long)]
    no_build: bool,
    /// Print the report as one line of JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    against: against::Args,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let manifest = build::manifest_path(&args.game);
    if !args.no_build {
        build::build(&manifest)?;
    }
    let package = Package::load(&manifest)?;
    // Any cause may quote a module, a replay file or a server.
    let checked = check(args, &manifest, &package);
    checked.map_err(|error| anyhow!(harmless::line(&format!("{error:#}"))))
}

fn check(args: &Args, manifest: &Path, package: &Package) -> Result<ExitCode> {
    let files = recorded::files(&args.replay)?;
    let has_tapes = args.tapes > 0 || !files.is_empty();
    ensure!(
        has_tapes || args.against.is_asked(),
        "there is nothing to play: --tapes is 0, and there is no --replay or --against"
    );
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let jobs = cores.min(MAX_JOBS.into()) as u16;
    let examiner = Examiner::new(package, &args.draw, jobs);
    let examiner = examiner.with_context(|| manifest.display().to_string())?;

    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.into());
    let (board, results) = pool.stack_size(Probe::STACK_BYTES).build()?.install(|| {
        let board = against::compare(&args.against, package, jobs)?;
        anyhow::Ok((board, play_all(args, package, &examiner, &files)?))
    })?;

    let folder = args.save.clone().unwrap_or_else(|| manifest.with_file_name("findings"));
    let report = Report::new(package, &examiner, results, board, &folder);
    report.print(args.json)?;
    Ok(if report.has_passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn play_all(
    args: &Args,
    package: &Package,
    examiner: &Examiner,
    files: &[PathBuf],
) -> Result<Results> {
    let (manifest, version) = (&package.manifest, package.version());
    let frames = args.frames.map_or_else(|| random::usual_frames(manifest), NonZeroU32::get);
    let recorded = files.par_iter().map(|file| {
        recorded::read(file, manifest, &version).with_context(|| file.display().to_string())
    });
    let random = (0..args.tapes).into_par_iter();
    let random = random.map(|index| Ok(random::take(manifest, args.seed, index, frames)));

    let progress = ProgressBar::new(u64::from(args.tapes) + files.len() as u64);
    let results = recorded.chain(random).map(|take| examiner.examine(&take?));
    let results = results.inspect(|_| progress.inc(1));
    let results = results.try_reduce(Results::default, |all, more| Ok(all.and(more)));
    progress.finish_and_clear();
    results
}
