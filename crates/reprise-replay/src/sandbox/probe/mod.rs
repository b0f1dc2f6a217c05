//! A game played one call at a time, to find out what is wrong with it. No verdict comes from here.

mod fault;
mod host;
mod nan;
mod player;

use std::num::NonZeroUsize;

use wasmtime::{ExternType, InstancePre, Module};

use super::{ModuleError, SandboxError, calls::moves_the_game, config, interface, prepare};
use crate::Manifest;
pub use fault::{Cause, Fault};
use host::Host;
pub use player::{Player, START_UP_FUEL};

/// Enough to get from a panic's handler back to the game's own code.
const BACKTRACE_FRAMES: usize = 16;

/// A module that is compiled to be looked into. Only fuel bounds its calls, which run on the
/// caller's stack: give that thread [`Probe::STACK_BYTES`].
pub struct Probe {
    manifest: Manifest,
    linked: InstancePre<Host>,
    is_rewritten: bool,
}

/// What becomes of a NaN that arithmetic makes. On the server it is positive, with no payload.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Nans {
    /// It is negative, as 0/0 is on x86, whatever this machine's CPU. It keeps any payload.
    Negative,
    /// It traps, which shows where it was made.
    Trap,
}

/// Why a module cannot be probed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ProbeError {
    /// The host is at fault.
    #[error(transparent)]
    Sandbox(#[from] SandboxError),
    /// The module is at fault.
    #[error(transparent)]
    Module(#[from] ModuleError),
}

impl Probe {
    /// The module's own stack, and room for the host's.
    pub const STACK_BYTES: usize = 4 * super::STACK_BYTES;

    /// A module as the server runs it, with room for `players` at a time.
    pub fn new(manifest: &Manifest, module: &[u8], players: u16) -> Result<Self, ProbeError> {
        Self::compile(manifest, &prepare(module)?, players, false)
    }

    /// A module with other NaNs than the server's, unless it has no arithmetic that can make one.
    pub fn with_nans(
        manifest: &Manifest,
        module: &[u8],
        players: u16,
        nans: Nans,
    ) -> Result<Option<Self>, ProbeError> {
        let rewritten = nan::rewrite(&prepare(module)?, nans).map_err(ModuleError::Invalid)?;
        rewritten.map(|module| Self::compile(manifest, &module, players, true)).transpose()
    }

    fn compile(
        manifest: &Manifest,
        module: &[u8],
        players: u16,
        is_rewritten: bool,
    ) -> Result<Self, ProbeError> {
        let mut config = config(players);
        config
            .cranelift_nan_canonicalization(!is_rewritten)
            .wasm_backtrace_max_frames(NonZeroUsize::new(BACKTRACE_FRAMES));
        let engine = wasmtime::Engine::new(&config).map_err(SandboxError)?;
        let module = Module::new(&engine, module).map_err(ModuleError::Invalid)?;
        interface::check(&module, manifest)?;
        let linked = host::link(&module).map_err(ModuleError::Invalid)?;
        Ok(Self { manifest: manifest.clone(), linked, is_rewritten })
    }

    /// The manifest that it was compiled with.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The exported functions that a replay never calls.
    pub fn other_exports(&self) -> impl Iterator<Item = &str> {
        let exports = self.linked.module().exports();
        let functions = exports.filter(|export| matches!(export.ty(), ExternType::Func(_)));
        let names = functions.map(|export| export.name());
        names.filter(|name| !moves_the_game(name) && *name != interface::STAT)
    }

    /// The memory that the module has before any of its code has run.
    pub fn initial_memory_bytes(&self) -> u64 {
        self.linked.module().resources_required().max_initial_memory_size.unwrap_or(0) << 16
    }
}
