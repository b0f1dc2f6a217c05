use wasmtime::{Error, FrameInfo, Trap, WasmBacktrace};

use super::host::ImportCalled;

/// A call that did not return.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    /// What stopped it.
    pub cause: Cause,
    /// The functions that it was in, innermost first, by name if the module has their names.
    pub functions: Vec<String>,
}

/// What stopped a call.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Cause {
    /// It called this import.
    Import(String),
    /// It trapped, in these words.
    Trap(String),
    /// It used far more fuel than the server would have given it.
    OutOfFuel,
    /// It was refused more memory than the manifest allows.
    OutOfMemory,
    /// This machine failed, and the module may be good.
    Host(String),
}

impl Fault {
    pub(super) fn new(error: &Error, refused_memory: bool) -> Self {
        let cause = match (error.downcast_ref::<ImportCalled>(), error.downcast_ref::<Trap>()) {
            (None, None) => Cause::Host(format!("{error:#}")),
            _ if refused_memory => Cause::OutOfMemory,
            (Some(ImportCalled(name)), _) => Cause::Import(name.clone()),
            (_, Some(Trap::OutOfFuel)) => Cause::OutOfFuel,
            (_, Some(trap)) => Cause::Trap(trap.to_string().replace("wasm trap: ", "")),
        };
        let frames = error.downcast_ref().map(WasmBacktrace::frames).unwrap_or_default();
        let mut functions: Vec<_> = frames.iter().map(name).collect();
        functions.dedup();
        Self { cause, functions }
    }
}

fn name(frame: &FrameInfo) -> String {
    frame.func_name().map_or_else(|| format!("function {}", frame.func_index()), Into::into)
}
