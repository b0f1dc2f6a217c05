//! Real servers through every fault, under load. Then what each client was told is held against
//! what the servers have.

mod act;
mod caller;
mod checks;
mod cluster;
mod disk;
mod faults;
mod game;
mod load;
mod pests;
mod report;
mod scene;
mod tamper;

use std::{iter, sync::atomic::Ordering};

use anyhow::Result;
use clap::Parser;
use fastrand::Rng;
use tokio::signal::unix::{SignalKind, signal};

use act::Act;
use cluster::Engine;

/// The act on SQLite is this many times shorter.
const SQLITE_SHARE: u64 = 10;

/// Puts three nodes on PostgreSQL, and then one on SQLite, through faults under load
#[derive(Parser)]
#[command(bin_name = "cargo xtask chaos")]
struct Options {
    /// Picks the load and the faults [default: a random one]
    #[arg(long)]
    seed: Option<u64>,

    /// The least that clients get acknowledged on PostgreSQL; SQLite adds a tenth
    #[arg(long, default_value_t = 100_000)]
    operations: u64,

    /// The faults on PostgreSQL; SQLite adds a tenth
    #[arg(long, default_value_t = 104)]
    faults: u64,

    /// Leaves out the other database
    #[arg(long, value_name = "DATABASE")]
    only: Option<Engine>,

    /// Damages the database before the checks, each of which should then fail
    #[arg(long)]
    tamper: bool,
}

#[tokio::main(worker_threads = 1)]
pub async fn run(arguments: &[String]) -> Result<()> {
    let arguments = iter::once("chaos").chain(arguments.iter().map(String::as_str));
    let Options { seed, operations, faults, only, tamper } = Options::parse_from(arguments);
    let seed = seed.unwrap_or_else(|| fastrand::u32(..).into());
    println!("seed {seed}");
    unwind_on_signals()?;

    let mut outcomes = Vec::new();
    for (engine, share) in [(Engine::Postgres, 1), (Engine::Sqlite, SQLITE_SHARE)] {
        let (operations, faults) = (operations.div_ceil(share), faults.div_ceil(share));
        if only.is_none_or(|only| only == engine) {
            let act = Act { engine, operations, faults, tamper };
            outcomes.push(act.play(&mut Rng::with_seed(seed)).await?);
        }
    }
    report::print(seed, &outcomes)
}

/// Dying at once would leave a disk mounted.
fn unwind_on_signals() -> Result<()> {
    for kind in [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()] {
        let mut signal = signal(kind)?;
        tokio::spawn(async move {
            signal.recv().await;
            scene::ABANDONED.store(true, Ordering::Relaxed);
        });
    }
    Ok(())
}
