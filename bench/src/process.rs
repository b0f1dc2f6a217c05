//! What Linux knows of a process.

use std::{fs, process::Command};

use anyhow::{Context, Result, ensure};

/// Fixed by the kernel's interface, whatever its real tick is.
const TICKS_PER_SECOND: f64 = 100.0;

/// User and system time of all its threads, living and dead.
pub fn cpu_seconds(pid: u32) -> Result<f64> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat"))?;
    let (_, fields) = stat.rsplit_once(") ").context("no command name in stat")?;
    let ticks = fields.split(' ').skip(11).take(2).map(str::parse::<f64>);
    Ok(ticks.sum::<Result<f64, _>>()? / TICKS_PER_SECOND)
}

pub fn peak_rss_mib(pid: u32) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status"))?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no VmHWM")?;
    Ok(line.trim().trim_end_matches(" kB").parse::<f64>()? / 1024.0)
}

pub fn pin_self(core: &str) -> Result<()> {
    let pid = std::process::id().to_string();
    let pinned = Command::new("taskset").args(["--cpu-list", "--pid", core, &pid]).output()?;
    ensure!(pinned.status.success(), "cannot pin this process to core {core}");
    Ok(())
}
