//! The JavaScript SDK's WebAssembly module: a courier that only makes calls, and the telemetry pipe.
//!
//! It is export glue, and holds no rule of either. `sdk/js/src/engine` is its other half. Numbers
//! are arguments and results; byte strings, and results of any length, go through `host.rs`.

#![no_std]
#![allow(unsafe_code, reason = "exports and imports are declared with it")]

extern crate alloc;

mod courier;
mod host;
#[cfg(target_arch = "wasm32")]
mod runtime;
mod telemetry;
