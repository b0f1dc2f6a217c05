//! The command behind `cargo xtask sim`.

use std::{
    process::ExitCode,
    time::{Duration, Instant},
};

use clap::Parser;

/// Runs couriers through seeded faults, and checks their promises after every step.
#[derive(Parser)]
#[command(name = "cargo xtask sim", bin_name = "cargo xtask sim")]
struct Args {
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
    let Args { seeds, seconds, from, seed } = Args::parse();
    let report = if let Some(seed) = seed {
        reprise_sim::run(seed, true)
    } else {
        let count = seeds.unwrap_or(if seconds.is_some() { usize::MAX } else { 1_000 });
        let (started, limit) = (Instant::now(), seconds.map_or(Duration::MAX, Duration::from_secs));
        reprise_sim::run_all(
            (from..=u64::MAX).take(count).take_while(|_| started.elapsed() < limit),
        )
    };
    println!("{report}");
    if report.violations.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
