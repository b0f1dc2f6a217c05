//! The games layer against a real server, behind a network that a test can spoil.

mod attempts;
mod bounds;
mod carried;
mod challenges;
mod crashes;
mod leaves;
mod logins;
mod network;
mod paired;
mod playing;
mod telemetry;
mod tickets;
mod witness;
pub mod world;
