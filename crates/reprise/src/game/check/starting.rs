//! The least check of a game, for the commands that publish it.

use std::{panic, thread};

use anyhow::{Result, anyhow, bail};
use reprise_replay::{Package, probe::Probe};

use super::{
    finding::{advice_on, deed},
    words,
};
use crate::harmless;

/// The site starts every game on this one, behind its title screen.
const SEED: u64 = 0;

/// A server takes a module that cannot start, and nobody could then play the game.
pub fn ensure_starts(package: &Package) -> Result<()> {
    let started = thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(Probe::STACK_BYTES);
        let thread = thread.spawn_scoped(scope, || start(package))?;
        thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    });
    // The cause may quote the module.
    started.map_err(|error| anyhow!(harmless::line(&format!("{error:#}"))))
}

fn start(Package { manifest, module, .. }: &Package) -> Result<()> {
    let probe = Probe::new(manifest, module, 1)?;
    let Err(fault) = probe.start(SEED) else { return Ok(()) };
    let advice = advice_on(&fault).map(|advice| format!(" {advice}")).unwrap_or_default();
    bail!(
        "the module {} while starting{}.{advice} Run `reprise game check` for a full report.",
        deed(&fault)?,
        words::place(&fault)
    )
}
