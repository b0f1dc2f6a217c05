//! Runs couriers and nodes through seeded faults in virtual time, and checks their promises.
//!
//! One seed picks the devices, their configuration, what their apps do and what goes wrong. A world
//! hosts the engines, through their public API alone. Its model keeps its own account of every
//! message, and holds the engines to it after every step.

/// Prints a line of the trace, if there is one.
macro_rules! trace {
    ($world:expr, $node:expr, $($line:tt)+) => {
        if $world.tracing {
            println!("{:>9} node {}  {}", $world.agenda.now(), $node + 1, format_args!($($line)+));
        }
    };
}

mod agenda;
mod bare;
mod clock;
mod dice;
mod report;
mod sealed;

use std::{
    num::NonZero,
    panic::{self, AssertUnwindSafe},
    sync::Mutex,
    thread,
};

use anyhow::{Result, anyhow};

pub use report::{Report, Tally};

/// What is simulated.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum World {
    /// Couriers on direct links
    Bare,
    /// Nodes, with groups, relays, carriers and an adversary
    Sealed,
}

trait Run {
    fn from_seed(seed: u64, tracing: bool) -> Self;

    /// First with faults, and then healed.
    fn play(&mut self) -> Result<()>;

    /// Its steps, and what they came to.
    fn finish(self) -> (u64, Tally);
}

/// Runs one seed. With `trace`, it prints every step.
pub fn run(world: World, seed: u64, trace: bool) -> Report {
    let (result, (steps, tally)) = match world {
        World::Bare => play(bare::World::from_seed(seed, trace)),
        World::Sealed => play(sealed::World::from_seed(seed, trace)),
    };
    let violation = result.err().map(|violation| ((world, seed), format!("{violation:#}")));
    Report { seeds: 1, steps, violations: violation.into_iter().collect(), tally }
}

fn play(mut run: impl Run) -> (Result<()>, (u64, Tally)) {
    let result = panic::catch_unwind(AssertUnwindSafe(|| run.play()));
    (result.unwrap_or_else(|_| Err(anyhow!("a panic"))), run.finish())
}

/// Runs seeds on every core until there are no more.
pub fn run_all(seeds: impl Iterator<Item = (World, u64)> + Send) -> Report {
    let (seeds, total) = (Mutex::new(seeds), Mutex::new(Report::default()));
    let next = || seeds.lock().expect("no run holds the lock").next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, NonZero::get) {
            scope.spawn(|| {
                while let Some((world, seed)) = next() {
                    let report = run(world, seed, false);
                    total.lock().expect("no run holds the lock").add(report);
                }
            });
        }
    });
    total.into_inner().expect("no run holds the lock")
}
