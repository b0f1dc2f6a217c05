//! Two hundred native devices against the real server: through every fault, and all at once.

mod device;
mod drain;
mod faults;
mod fleet;
mod journal;
mod network;
mod server;
pub mod wire;

use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

pub use device::host_devices;

use crate::report::{self, Target};

const GAME: &str = "asteroids";
const DEVICES: usize = 200;
const RUNS_EACH: usize = 50;
/// What a device holds by default, where a second's backoff weighs most against the work.
const ONE_BOOK: usize = 10;

pub fn run() -> Result<()> {
    let sdk_gzip_kib = sdk_gzip_kib()?;
    let through_faults = faults::run(RUNS_EACH)?;
    let (long, short) = (drain::run(RUNS_EACH)?, drain::run(ONE_BOOK)?);
    report::print(&[
        ("runs", through_faults.runs as f64, Target::AtLeast(10_000.0)),
        ("lost", through_faults.lost as f64, Target::AtMost(0.0)),
        ("ranked_twice", through_faults.ranked_twice as f64, Target::AtMost(0.0)),
        ("settled_twice", through_faults.settled_twice as f64, Target::AtMost(0.0)),
        ("sdk_gzip_kib", sdk_gzip_kib, Target::AtMost(100.0)),
        ("requests_per_run", long.requests_per_run, Target::AtMost(3.0)),
        ("drain_vs_ideal", long.vs_ideal, Target::AtMost(2.0)),
        ("one_book_requests_per_run", short.requests_per_run, Target::None),
        ("one_book_drain_vs_ideal", short.vs_ideal, Target::None),
    ]);
    Ok(())
}

fn sdk_gzip_kib() -> Result<f64> {
    let bundled = Command::new("node").arg("sdk/js/bundle.js").output()?;
    ensure!(bundled.status.success(), "{}", String::from_utf8_lossy(&bundled.stderr));
    let sizes: Value = serde_json::from_slice(&bundled.stdout)?;
    sizes["sdk_gzip_kib"].as_f64().context("the bundler gave no size")
}
