//! The wasmtime engine, set up so that a replay's result depends on the run alone.

mod calls;
mod driver;
mod exits;
mod fuel;
mod game;
mod interface;
mod limiter;
mod play;
pub mod probe;
mod rewriting;
mod weight;

use std::borrow::Cow;

use wasmtime::{Config, Engine, Linker, Module, PoolingAllocationConfig, WasmFeatures};

use crate::Manifest;
pub use game::{Game, Outcome};
pub use play::{Number, Play, PlayError};

/// The standard features that are deterministic and that toolchains emit. The list is written out
/// so that a newer wasmtime cannot widen it.
const FEATURES: WasmFeatures = WasmFeatures::WASM2
    .difference(WasmFeatures::GC_TYPES)
    .union(WasmFeatures::TAIL_CALL)
    .union(WasmFeatures::EXTENDED_CONST)
    .union(WasmFeatures::FUNCTION_REFERENCES);

/// About what a browser allows, so that recursion that works there works here.
const STACK_BYTES: usize = 1 << 20;
const MAX_TABLES: u32 = 4;
/// Wiping a small game's pages between runs is cheaper than faulting them in again.
const KEEP_RESIDENT_BYTES: usize = 128 << 10;

/// Compiles games, and holds the address space that their replays run in.
#[derive(Clone)]
pub struct Sandbox {
    engine: Engine,
    driver: Module,
}

/// This machine cannot host the sandbox.
#[derive(Debug, thiserror::Error)]
#[error("cannot set up the sandbox: {0:#}")]
pub struct SandboxError(wasmtime::Error);

/// Why a module cannot be published.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says it")]
pub enum ModuleError {
    /// It is not WebAssembly, or needs a feature or a size that the sandbox lacks.
    #[error("the module is refused: {0:#}")]
    Invalid(wasmtime::Error),
    #[error("the module imports {name:?}, {found}; only functions may be imported")]
    Import { name: String, found: String },
    #[error("the module does not export {name}, {expected}")]
    MissingExport { name: &'static str, expected: String },
    #[error("the module's {name} is {found}; it must be {expected}")]
    WrongExport { name: &'static str, expected: String, found: String },
    #[error(
        "the module starts with {needs_mib} MiB of memory, and limits.memory_mib is {limit_mib}"
    )]
    Memory { needs_mib: u64, limit_mib: u32 },
    #[error(
        "the module would cost too much to compile: the weight of {part} passes the limit of {limit}"
    )]
    Heavy { part: String, limit: u64 },
}

impl From<wasmparser::BinaryReaderError> for ModuleError {
    fn from(error: wasmparser::BinaryReaderError) -> Self {
        Self::Invalid(error.into())
    }
}

impl Sandbox {
    /// Makes room for `slots` replays at a time. One more fails with
    /// [`WorkerFailed`](crate::Reason::WorkerFailed).
    pub fn new(slots: u16) -> Result<Self, SandboxError> {
        let engine = Engine::new(&config(slots)).map_err(SandboxError)?;
        let driver = driver::compile(&engine).map_err(SandboxError)?;
        Ok(Self { engine, driver })
    }

    /// Checks a module against the contract and compiles it. This is slow: keep the result.
    pub fn compile(&self, manifest: &Manifest, module: &[u8]) -> Result<Game, ModuleError> {
        let module = Module::new(&self.engine, prepare(module)?).map_err(ModuleError::Invalid)?;
        interface::check(&module, manifest)?;
        let mut linker = Linker::new(&self.engine);
        linker.define_unknown_imports_as_traps(&module).map_err(ModuleError::Invalid)?;
        let linked = linker.instantiate_pre(&module).map_err(ModuleError::Invalid)?;
        Ok(Game::new(manifest.clone(), linked, self.driver.clone()))
    }
}

/// What is compiled for a module, if it may be.
fn prepare(module: &[u8]) -> Result<Cow<'_, [u8]>, ModuleError> {
    // First as it was given, so that an error has its offset in the maker's own file.
    weight::check(module)?;
    match exits::add_checks(module).map_err(ModuleError::Invalid)? {
        Some(checked) => weight::check(&checked).map(|()| checked.into()),
        None => Ok(module.into()),
    }
}

fn config(slots: u16) -> Config {
    let mut config = Config::new();
    config
        .wasm_features(FEATURES.complement(), false)
        .wasm_features(FEATURES, true)
        .cranelift_nan_canonicalization(true)
        .consume_fuel(true)
        .operator_cost(fuel::costs())
        .max_wasm_stack(STACK_BYTES)
        .async_stack_size(2 * STACK_BYTES)
        .wasm_backtrace_max_frames(None)
        .allocation_strategy(pool(slots.into()));
    config
}

fn pool(slots: u32) -> PoolingAllocationConfig {
    // A replay has two instances, each with a memory: the game and its driver.
    let mut pool = PoolingAllocationConfig::new();
    pool.total_core_instances(2 * slots)
        .total_memories(2 * slots)
        .total_stacks(slots)
        .total_tables(MAX_TABLES * slots)
        .max_tables_per_module(MAX_TABLES)
        .table_elements(limiter::MAX_TABLE_ELEMENTS)
        .max_core_instance_size(16 << 20)
        .linear_memory_keep_resident(KEEP_RESIDENT_BYTES)
        .table_keep_resident(KEEP_RESIDENT_BYTES);
    pool
}
