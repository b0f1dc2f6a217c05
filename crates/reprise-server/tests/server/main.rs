//! The server through a real socket and a real database.

#![allow(clippy::unwrap_used)]

mod admin;
mod admission;
mod alerts;
mod atomicity;
mod batches;
mod boards;
mod carried;
mod challenges;
mod connections;
mod databases;
mod games;
mod health;
mod ingest;
mod levels;
mod metrics;
mod mutations;
mod nodes;
mod players;
mod receipts;
mod relay;
mod retention;
mod runs;
mod saturation;
mod signals;
mod site;
mod tickets;
mod util;
mod webhooks;
mod witness;
