//! Numbers and places as a report says them.

use indicatif::HumanCount;
use reprise_replay::{Manifest, probe::Fault};
use rustc_demangle::demangle;

const MAX_FUNCTIONS: usize = 6;

pub fn number(number: impl Into<u64>) -> HumanCount {
    HumanCount(number.into())
}

pub fn count(count: impl Into<u64>, noun: &str) -> String {
    let count = count.into();
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}

pub fn mib(bytes: u64) -> String {
    format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20))
}

/// A number of frames, with the time that they take.
pub fn play(frames: u64, manifest: &Manifest) -> String {
    let time = manifest.tick_rate.map(|rate| match frames / u64::from(rate) {
        seconds @ ..120 => format!(" ({seconds} s)"),
        seconds @ ..7_200 => format!(" ({} minutes)", seconds / 60),
        seconds => format!(" ({} hours)", number(seconds / 3_600)),
    });
    count(frames, "frame") + &time.unwrap_or_default()
}

/// Such as ", in bounce, called by step".
pub fn place(fault: &Fault) -> String {
    let names: Vec<_> = fault.functions.iter().map(|it| format!("{:#}", demangle(it))).collect();
    // Of the functions that handle a panic in Rust, only the outermost says what went wrong.
    let handlers = names.iter().rposition(|name| name.starts_with("core::panicking::"));
    let names = names.iter().skip(handlers.unwrap_or(0)).take(MAX_FUNCTIONS);
    let names: Vec<_> = names.map(|name| format!("{name:.100}")).collect();
    if names.is_empty() { String::new() } else { format!(", in {}", names.join(", called by ")) }
}
