//! Runs couriers through seeded faults in virtual time, and checks their promises.
//!
//! One seed picks the nodes, their configuration, what their apps do and what goes wrong. The
//! `world` hosts the engines, through their public API alone. The `model` keeps its own account of
//! every message, and holds the engines to it after every step.

mod clock;
mod dice;
mod fault;
mod letter;
mod model;
mod plan;
mod report;
mod world;

use std::{
    num::NonZero,
    panic::{self, AssertUnwindSafe},
    sync::Mutex,
    thread,
};

use anyhow::anyhow;

pub use report::{Report, Tally};
use world::World;

/// Runs one seed. With `trace`, it prints every step.
pub fn run(seed: u64, trace: bool) -> Report {
    let mut world = World::from_seed(seed, trace);
    let result = panic::catch_unwind(AssertUnwindSafe(|| {
        world.run_with_faults()?;
        world.heal()
    }));
    let result = result.unwrap_or_else(|_| Err(anyhow!("a panic")));
    let violations = result.err().map(|violation| (seed, format!("{violation:#}")));
    Report {
        seeds: 1,
        steps: world.steps(),
        violations: violations.into_iter().collect(),
        tally: world.into_tally(),
    }
}

/// Runs seeds on every core until there are no more.
pub fn run_all(seeds: impl Iterator<Item = u64> + Send) -> Report {
    let (seeds, total) = (Mutex::new(seeds), Mutex::new(Report::default()));
    let next = || seeds.lock().expect("no run holds the lock").next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, NonZero::get) {
            scope.spawn(|| {
                while let Some(seed) = next() {
                    let report = run(seed, false);
                    total.lock().expect("no run holds the lock").add(report);
                }
            });
        }
    });
    total.into_inner().expect("no run holds the lock")
}
