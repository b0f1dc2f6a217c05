//! Where a replay file's checkpoints stop agreeing with its game.

use std::{mem, thread};

use anyhow::{Result, anyhow};
use base64::{Engine, prelude::BASE64_STANDARD};
use reprise_game::tape::Tape;
use reprise_replay::{Checkpoint, Desync, Package, Rejection, ReplayFile, probe::Probe};

/// The rejection is of the checkpoints. A tape that cannot be played has no desync.
pub fn find(package: &Package, mut file: ReplayFile) -> Result<Result<Option<Desync>, Rejection>> {
    let (seed, mut checkpoints) = (file.seed.0, mem::take(&mut file.checkpoints));
    if checkpoints.is_empty() {
        return Ok(Ok(None));
    }
    let (manifest, run) = (&package.manifest, file.into_submission());
    let bytes = BASE64_STANDARD.decode(&run.tape).unwrap_or_default();
    let frames = run.clone().check(manifest).ok().map(|run| run.frames());
    let tape = frames.and_then(|frames| Tape::new(manifest.input_bits, frames, &bytes).ok());
    let Some(tape) = tape else { return Ok(Ok(None)) };
    if let Err(rejection) = Checkpoint::validate(&checkpoints, manifest, tape.frames()) {
        return Ok(Err(rejection));
    }
    checkpoints.extend(run.claimed.map(|stats| Checkpoint { frames: tape.frames(), stats }));

    let probe = Probe::new(manifest, &package.module, 1)?;
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(Probe::STACK_BYTES);
        let search = thread.spawn_scoped(scope, || probe.first_desync(seed, tape, &checkpoints))?;
        search.join().map(Ok).map_err(|_| anyhow!("the search for a desync failed"))
    })
}
