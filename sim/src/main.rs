//! The command behind `cargo xtask sim`.

use std::{
    process::ExitCode,
    time::{Duration, Instant},
};

use clap::Parser;
use reprise_sim::World;

/// A sealed seed takes as long as a hundred bare ones, so that world gets two thirds of the time.
const BARE_PER_SEALED: u64 = 50;

/// Runs couriers and nodes through seeded faults, and checks their promises after every step.
#[derive(Parser)]
#[command(name = "cargo xtask sim", bin_name = "cargo xtask sim")]
struct Args {
    /// Run only this one [default: bare, and sealed too for every fiftieth seed]
    #[arg(long)]
    world: Option<World>,
    /// How many seeds to run [default: 1000, or no limit with --seconds]
    #[arg(long, value_name = "N")]
    seeds: Option<usize>,
    /// Start no seed after this long
    #[arg(long, value_name = "T")]
    seconds: Option<u64>,
    /// The first seed
    #[arg(long, value_name = "S", default_value_t = 0)]
    from: u64,
    /// Replay one seed, and print every step
    #[arg(long, value_name = "S", conflicts_with_all = ["seeds", "seconds", "from"])]
    seed: Option<u64>,
}

fn main() -> ExitCode {
    let Args { world, seeds, seconds, from, seed } = Args::parse();
    let report = if let Some(seed) = seed {
        reprise_sim::run(world.unwrap_or(World::Bare), seed, true)
    } else {
        let count = seeds.unwrap_or(if seconds.is_some() { usize::MAX } else { 1_000 });
        let (started, limit) = (Instant::now(), seconds.map_or(Duration::MAX, Duration::from_secs));
        let runs = (from..=u64::MAX).take(count).flat_map(|seed| {
            let also = (world.is_none() && seed % BARE_PER_SEALED == 0).then_some(World::Sealed);
            [world.unwrap_or(World::Bare)].into_iter().chain(also).map(move |world| (world, seed))
        });
        reprise_sim::run_all(runs.take_while(|_| started.elapsed() < limit))
    };
    println!("{report}");
    if report.violations.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
