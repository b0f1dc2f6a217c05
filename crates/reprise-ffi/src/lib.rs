//! `reprise-client` as UniFFI can carry it to Python, Kotlin and Swift. `docs/bindings.md` is the
//! manual.
//!
//! It adds no rule of its own. Addresses, groups and message ids are text.

mod client;
mod error;
mod games;
mod link;
mod names;
mod notice;
mod options;
mod outcome;
mod telemetry;

uniffi::setup_scaffolding!("reprise");
