//! The real binary, as a user runs it.

#![allow(clippy::unwrap_used)]

mod access;
mod audit;
mod challenges;
mod chat;
mod check;
mod cluster;
mod completions;
mod dev;
mod leaf;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(target_os = "linux")]
mod proxy;
mod publish;
mod receipts;
mod serve;
mod telemetry;
mod templates;
mod transfer;
mod util;
mod verify;
