//! The client as an app uses it.

#![allow(clippy::unwrap_used)]

mod carrying;
mod exchange;
mod failing_store;
mod files;
mod fixtures;
mod games;
mod groups;
#[cfg(unix)]
mod killed;
mod leaf;
mod lines;
mod links;
mod messages;
mod mock_relay;
#[cfg(target_os = "linux")]
mod nearby;
mod records;
mod relay;
mod secrecy;
mod serial;
mod sqlite;
mod stores;
mod support;
mod tcp;
mod telemetry;
