//! The processes that benchmarks start, and what Linux knows of them.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::{Child, ChildStdout, Command, ExitStatus, Stdio},
};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

/// Fixed by the kernel's interface, whatever its real tick is.
const TICKS_PER_SECOND: f64 = 100.0;

/// User and system time of all its threads, living and dead.
pub fn cpu_seconds(pid: u32) -> Result<f64> {
    Ok(Stat::of(pid)?.ticks as f64 / TICKS_PER_SECOND)
}

/// With that of its children, living and dead.
pub fn cpu_seconds_with_children(pid: u32) -> Result<f64> {
    loop {
        let before = Stat::of(pid)?;
        let pids = fs::read_dir("/proc")?.flatten();
        let pids = pids.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        let children = pids.filter_map(|pid| Stat::of(pid).ok()).filter(|it| it.parent == pid);
        let living: u64 = children.map(|child| child.ticks + child.reaped_ticks).sum();
        // One that was reaped meanwhile may have been missed.
        if Stat::of(pid)?.reaped_ticks == before.reaped_ticks {
            return Ok((before.ticks + before.reaped_ticks + living) as f64 / TICKS_PER_SECOND);
        }
    }
}

/// Also if its parent has yet to wait for it.
pub fn has_ended(pid: u32) -> bool {
    Stat::of(pid).map_or(true, |stat| stat.is_zombie)
}

struct Stat {
    is_zombie: bool,
    parent: u32,
    ticks: u64,
    /// Those of the children that it has waited for.
    reaped_ticks: u64,
}

impl Stat {
    fn of(pid: u32) -> Result<Self> {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat"))?;
        let (_, fields) = stat.rsplit_once(") ").context("no command name in stat")?;
        let field = |at| anyhow::Ok(fields.split(' ').nth(at).context("a short stat")?.parse()?);
        let [parent, user, system, reaped_user, reaped_system]: [u64; 5] =
            [field(1)?, field(11)?, field(12)?, field(13)?, field(14)?];
        let (ticks, reaped_ticks) = (user + system, reaped_user + reaped_system);
        Ok(Self {
            is_zombie: fields.starts_with('Z'),
            parent: parent.try_into()?,
            ticks,
            reaped_ticks,
        })
    }
}

pub fn peak_rss_mib(pid: u32) -> Result<f64> {
    Ok(status_kib(pid, "VmHWM:")? / 1024.0)
}

pub fn rss_kib(pid: u32) -> Result<f64> {
    status_kib(pid, "VmRSS:")
}

fn status_kib(pid: u32, field: &str) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status"))?;
    let line = status.lines().find_map(|line| line.strip_prefix(field)).context("no such field")?;
    Ok(line.trim().trim_end_matches(" kB").parse()?)
}

pub fn pin_self(core: &str) -> Result<()> {
    let pid = std::process::id().to_string();
    let pinned = Command::new("taskset").args(["--cpu-list", "--pid", core, &pid]).output()?;
    ensure!(pinned.status.success(), "cannot pin this process to core {core}");
    Ok(())
}

/// The processes that `start` starts stay on `core`, and this one goes on to `own_core`.
pub fn on_core<T>(core: &str, own_core: &str, start: impl FnOnce() -> Result<T>) -> Result<T> {
    pin_self(core)?;
    let started = start()?;
    pin_self(own_core).map(|()| started)
}

/// A process that is killed when this is dropped.
pub struct Running(Child);

impl Running {
    pub fn start(command: &mut Command) -> Result<Self> {
        let started = command.stdout(Stdio::piped()).spawn();
        started.map(Self).with_context(|| format!("cannot start {command:?}"))
    }

    pub fn pid(&self) -> u32 {
        self.0.id()
    }

    /// `None` while it runs.
    pub fn exit_status(&mut self) -> Result<Option<ExitStatus>> {
        Ok(self.0.try_wait()?)
    }

    pub fn take_output(&mut self) -> Result<ChildStdout> {
        self.0.stdout.take().context("no output")
    }

    /// What it prints first.
    pub fn first_line(&mut self) -> Result<String> {
        let output = BufReader::new(self.0.stdout.as_mut().context("no output")?);
        Ok(output.lines().next().context("the process ended without a word")??)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Beside the binary, since the temporary folder may be in memory, where a sync is free.
pub fn folder_on_disk() -> Result<TempDir> {
    Ok(TempDir::new_in(std::env::current_exe()?.with_file_name(""))?)
}
