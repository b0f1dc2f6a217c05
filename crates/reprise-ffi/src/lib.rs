//! `reprise-client` as UniFFI can carry it to Python, Kotlin and Swift. `docs/bindings.md` is the
//! manual.
//!
//! Each call is the client's call of the same name. Addresses, groups and message ids are text.

mod client;
mod error;
mod link;
mod names;
mod notice;
mod options;
mod outcome;

uniffi::setup_scaffolding!("reprise");
