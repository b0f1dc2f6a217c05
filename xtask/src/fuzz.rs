//! Builds `fuzz/` with coverage for libFuzzer, on stable Rust, and runs its targets in turn.

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::target_dir;

const COVERAGE: &str = "--cfg fuzzing -Cpasses=sancov-module \
    -Cllvm-args=-sanitizer-coverage-level=4 -Cllvm-args=-sanitizer-coverage-inline-8bit-counters \
    -Cllvm-args=-sanitizer-coverage-pc-table -Cllvm-args=-sanitizer-coverage-trace-compares";
/// Each has a binary of its own name. The parsers share one.
const ENGINES: [&str; 2] = ["packets", "relay"];
/// An input that takes longer, or more memory, is a finding too.
const BOUNDS: [&str; 4] = ["-max_len=1024", "-len_control=20", "-timeout=20", "-rss_limit_mb=512"];

pub fn run(sh: &Shell, options: &[&str]) -> Result<()> {
    let seconds: u32 = options.first().unwrap_or(&"20").parse().context("SECS is a number")?;
    let (built, _here) = (target_dir(sh).join("fuzz"), sh.push_dir("fuzz"));
    let list = sh.read_file("fuzz_targets/parsers/main.rs")?;
    let parsers = list.lines().filter_map(|line| line.strip_prefix("    (\"")?.split('"').next());
    let mut names: Vec<_> = parsers.chain(ENGINES).collect();
    if let Some(only) = options.get(1) {
        ensure!(names.contains(only), "the targets are {}", names.join(", "));
        names.retain(|name| name == only);
    }

    // Naming the target keeps the flags off build scripts and macros.
    let host = cmd!(sh, "rustc --print host-tuple").read()?;
    let build = cmd!(sh, "cargo build --release --target {host} --target-dir {built}");
    build.env("RUSTFLAGS", COVERAGE).run()?;

    let mut findings = Vec::new();
    for name in names {
        let binary = if ENGINES.contains(&name) { name } else { "parsers" };
        let binary = built.join(&host).join("release").join(binary);
        let (corpus, time) = (sh.create_dir(format!("corpus/{name}"))?, seconds.to_string());
        let fuzzer = cmd!(sh, "{binary} {corpus} -max_total_time={time}").args(BOUNDS);
        let output = fuzzer.env("PARSER", name).ignore_status().output()?;
        let log = String::from_utf8_lossy(&output.stderr);
        if output.status.success() {
            println!("{name}: {}", log.lines().rfind(|line| line.contains("DONE")).unwrap_or(""));
        } else {
            log.lines().filter(|line| !line.starts_with('#')).for_each(|line| println!("{line}"));
            findings.push(name);
        }
    }
    ensure!(findings.is_empty(), "there are findings in {}", findings.join(", "));
    Ok(())
}
