//! The JavaScript SDK's WebAssembly module.
