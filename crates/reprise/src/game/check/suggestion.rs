//! Limits that fit what the tapes used.

use reprise_replay::manifest::Limits;

use super::{examiner::Results, finding::Kind};

/// People get further than random tapes do, and later levels cost more.
const FUEL_MARGIN: u64 = 4;
const MEMORY_MARGIN: u64 = 2;
/// Less would save the server nothing.
const LEAST_FUEL_PER_FRAME: u64 = 10_000;
const MAX_MEMORY_MIB: u64 = 4_096;

pub fn suggest(now: Limits, results: &Results) -> Limits {
    let usage = results.usage;
    let with_margin = |fuel: u64| round_up(fuel.saturating_mul(FUEL_MARGIN));
    let fuel_per_run = now.fuel_per_run.max(with_margin(usage.fuel_per_run));
    // The SDKs end a run at max_frames, which is better than having it rejected.
    let lasts = fuel_per_run / usage.sustained_fuel_per_frame.saturating_mul(FUEL_MARGIN).max(1);
    let needed_mib = match results.has(Kind::OutOfMemory) {
        true => now.memory_mib.into(),
        false => usage.memory_bytes.div_ceil(1 << 20).max(1),
    };
    let memory_mib = (needed_mib * MEMORY_MARGIN).next_power_of_two().min(MAX_MEMORY_MIB) as u32;
    let is_growing = results.has(Kind::MemoryNearLimit);
    Limits {
        max_frames: round_down(lasts.max(1)).min(now.max_frames.into()) as u32,
        fuel_per_frame: with_margin(usage.fuel_per_frame).max(LEAST_FUEL_PER_FRAME),
        fuel_per_run,
        memory_mib: if is_growing { memory_mib.max(now.memory_mib) } else { memory_mib },
    }
}

/// To two digits.
fn round_up(number: u64) -> u64 {
    number.div_ceil(unit(number)).saturating_mul(unit(number))
}

fn round_down(number: u64) -> u64 {
    number - number % unit(number)
}

fn unit(number: u64) -> u64 {
    10u64.pow(number.max(10).ilog10() - 1)
}
