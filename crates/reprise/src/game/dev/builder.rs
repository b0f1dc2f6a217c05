//! One build of a game, with its output kept for the page.

use std::{
    cell::RefCell,
    fs::File,
    io::{self, Read as _, Write},
    path::{self, PathBuf},
    process::{Child, Command, ExitStatus, Stdio},
};

use anyhow::Result;
use parking_lot::Mutex;
use reprise_replay::Package;

use super::{changes::Read, files::Stamp};
use crate::game::{build::build_with, check::ensure_starts};

/// A compiler's first errors are the ones that matter, and the terminal has them all.
const MAX_OUTPUT_BYTES: usize = 64 << 10;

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
        let (mut printed, pipe) = io::pipe()?;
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

        let mut chunk = [0; 4_096];
        while let Ok(length @ 1..) = printed.read(&mut chunk) {
            // A terminal that is gone is no fault of the build's.
            io::stderr().write_all(&chunk[..length]).ok();
            output.extend(&chunk[..length.min(MAX_OUTPUT_BYTES - output.len())]);
        }
        let child = self.state.lock().running.take();
        child.ok_or(io::ErrorKind::Interrupted)?.wait()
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
