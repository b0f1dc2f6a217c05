//! A program that runs beside the others, and what it has printed.

use std::{
    io::{BufRead, BufReader},
    mem,
    process::{Child, Command, Stdio},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};

/// Only something that is stuck takes this long, on a busy machine too.
const PATIENCE: Duration = Duration::from_secs(600);

/// The lines of one program, through all of its restarts.
#[derive(Clone, Default)]
pub struct Log {
    /// What its lines are shown after, if they are shown.
    name: Option<&'static str>,
    lines: Arc<Mutex<Vec<String>>>,
}

impl Log {
    pub fn shown_as(name: &'static str) -> Self {
        Self { name: Some(name), ..Self::default() }
    }

    /// The rest of each line that starts with `start`.
    pub fn after(&self, start: &str) -> Vec<String> {
        lock(&self.lines).iter().filter_map(|line| Some(line.strip_prefix(start)?.into())).collect()
    }

    pub fn has(&self, start: &str) -> bool {
        lock(&self.lines).iter().any(|line| line.starts_with(start))
    }
}

/// Dropping it kills it, with no warning.
pub struct Process {
    child: Child,
    reader: Option<JoinHandle<()>>,
}

impl Process {
    pub fn start(command: impl Into<Command>, log: &Log) -> Result<Self> {
        let mut command = command.into();
        let child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn();
        let mut child = child.with_context(|| format!("cannot start {command:?}"))?;
        let (output, log) = (child.stdout.take().context("it has no output")?, log.clone());
        let reader = thread::spawn(move || {
            let (mut output, mut line) = (BufReader::new(output), String::new());
            // A line that the end of the program cut short does not count.
            while output.read_line(&mut line).is_ok() && line.pop() == Some('\n') {
                log.name.inspect(|name| println!("{name}: {line}"));
                lock(&log.lines).push(mem::take(&mut line));
            }
        });
        Ok(Self { child, reader: Some(reader) })
    }

    /// Fails if the program ends first.
    pub fn wait_until(&self, what: &str, mut has_happened: impl FnMut() -> bool) -> Result<()> {
        let began = Instant::now();
        loop {
            let has_ended = self.reader.as_ref().is_none_or(JoinHandle::is_finished);
            if has_happened() {
                return Ok(());
            } else if has_ended || began.elapsed() > PATIENCE {
                bail!("gave up waiting for {what}");
            }
            thread::sleep(Duration::from_millis(1));
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
        self.reader.take().map(JoinHandle::join);
    }
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
