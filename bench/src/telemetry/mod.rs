//! What an event costs the app, what a storm costs the operator, and how fast the ingest stores rows.

mod emit;
mod ingest;
mod server;
mod storm;

use std::process::Command;

use anyhow::{Context, Result};

use crate::report::{self, Target};

pub fn run() -> Result<()> {
    let emit = emit::measure()?;
    let server = server::Server::start()?;
    let storm = storm::measure(&server)?;
    let ingest = ingest::measure(&server)?;
    report::print(&[
        ("emit_vs_otel", emit.host_vs_otel, Target::AtLeast(2.0)),
        ("pure_emit_vs_otel", emit.pipe_vs_otel, Target::None),
        ("emit_ns", emit.host_ns, Target::None),
        ("allocations_per_held_back", allocations_per_held_back()?, Target::AtMost(0.0)),
        ("storm_rows_per_day", storm.rows, Target::AtMost(9_140.0)),
        ("storm_count_error", storm.count_error, Target::AtMost(0.0)),
        ("storm_kib_per_day", storm.kib, Target::AtMost(300.0)),
        ("ingest_vs_sqlite", ingest.vs_sqlite, Target::AtLeast(0.5)),
        ("ingest_rows_per_second", ingest.rows_per_second, Target::None),
    ]);
    Ok(())
}

/// In a program of its own, since a counting allocator would slow every other benchmark. It is
/// rounded up, so that a rare allocation does not show as none.
fn allocations_per_held_back() -> Result<f64> {
    let program = std::env::current_exe()?.with_file_name("held-back-allocations");
    let output = Command::new(program).output().context("run `cargo xtask bench telemetry`")?;
    let each: f64 = str::from_utf8(&output.stdout)?.trim().parse().context("it gave no count")?;
    Ok((each * 1e3).ceil() / 1e3)
}
