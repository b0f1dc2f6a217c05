//! One build of a game, with its output kept for the page.

use std::{
    cell::RefCell,
    fs::File,
    io::{self, PipeReader, Read as _, Write},
    path::{self, PathBuf},
    process::{Child, Command, ExitStatus, Stdio},
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use anyhow::Result;
use parking_lot::Mutex;
use reprise_replay::Package;

use super::{changes::Read, files::Stamp};
use crate::game::{build::build_with, check::ensure_starts};

/// A compiler's first errors are the ones that matter, and the terminal has them all.
const MAX_OUTPUT_BYTES: usize = 64 << 10;
/// How long the rest of the output is awaited once the command has ended. A daemon that it started,
/// such as a compiler's cache, holds the pipe open for ever.
const LAST_WORDS: Duration = Duration::from_secs(1);
/// The command is polled, since waiting for it would hold the lock that stopping it needs.
const POLL: Duration = Duration::from_millis(10);

pub struct Builder {
    manifest: PathBuf,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    running: Option<Child>,
    is_stopped: bool,
}

pub struct Built {
    pub package: Result<Package>,
    /// The start of what the command printed, if it failed.
    pub complaints: String,
    /// The files that the manifest names.
    pub read: Read,
}

impl Builder {
    pub fn new(manifest: PathBuf) -> Self {
        Self { manifest, state: Mutex::default() }
    }

    pub fn build(&self) -> Built {
        let (mut output, read) = (Vec::new(), RefCell::new(Read::new()));
        if let Err(error) = build_with(&self.manifest, |command| self.run(command, &mut output)) {
            let complaints = String::from_utf8_lossy(&output).into_owned();
            return Built { package: Err(error), complaints, read: Read::new() };
        }
        let package = Package::load_with(&self.manifest, |file| {
            // The manifest was also read before the build, for its command.
            if file != self.manifest {
                read.borrow_mut().insert(path::absolute(file)?, Stamp::of(file));
            }
            File::open(file)
        });
        let package = package.map_err(Into::into).and_then(|it| ensure_starts(&it).map(|()| it));
        Built { package, complaints: String::new(), read: read.into_inner() }
    }

    /// Ends the build that is under way with all that it started, and lets no other begin.
    pub fn stop(&self) {
        let mut state = self.state.lock();
        state.is_stopped = true;
        if let Some(child) = &mut state.running {
            end(child);
        }
    }

    fn run(&self, command: &mut Command, output: &mut Vec<u8>) -> io::Result<ExitStatus> {
        let (printed, pipe) = io::pipe()?;
        command.stdout(pipe.try_clone()?).stderr(pipe);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        {
            let mut state = self.state.lock();
            if state.is_stopped {
                return Err(io::ErrorKind::Interrupted.into());
            }
            state.running = Some(command.spawn()?);
        }
        // Or the command would hold the pipe open for ever.
        command.stdout(Stdio::null()).stderr(Stdio::null());

        let (kept, (reading, read_all)) = (Arc::new(Mutex::default()), mpsc::channel());
        let keeping = kept.clone();
        thread::Builder::new().name("build-output".into()).spawn(move || {
            pass_on(printed, &keeping);
            reading.send(()).ok();
        })?;
        let status = self.await_end()?;
        read_all.recv_timeout(LAST_WORDS).ok();
        output.append(&mut kept.lock());
        Ok(status)
    }

    fn await_end(&self) -> io::Result<ExitStatus> {
        loop {
            thread::sleep(POLL);
            let running = &mut self.state.lock().running;
            if let Some(status) = running.as_mut().ok_or(io::ErrorKind::Interrupted)?.try_wait()? {
                *running = None;
                return Ok(status);
            }
        }
    }
}

/// Copies to the terminal for as long as anything prints, and keeps the start.
fn pass_on(mut printed: PipeReader, kept: &Mutex<Vec<u8>>) {
    let mut chunk = [0; 4_096];
    while let Ok(length @ 1..) = printed.read(&mut chunk) {
        // A terminal that is gone is no fault of the build's.
        io::stderr().write_all(&chunk[..length]).ok();
        let mut kept = kept.lock();
        let room = MAX_OUTPUT_BYTES - kept.len();
        kept.extend(&chunk[..length.min(room)]);
    }
}

#[cfg(unix)]
fn end(child: &mut Child) {
    use nix::{
        sys::signal::{Signal, killpg},
        unistd::Pid,
    };

    killpg(Pid::from_raw(child.id().cast_signed()), Signal::SIGKILL).ok();
}

#[cfg(not(unix))]
fn end(child: &mut Child) {
    child.kill().ok();
}
