//! The client as an app uses it.

#![allow(clippy::unwrap_used)]

mod exchange;
mod failing_store;
mod files;
#[cfg(unix)]
mod killed;
mod links;
mod messages;
mod sqlite;
mod stores;
mod support;
mod tcp;
