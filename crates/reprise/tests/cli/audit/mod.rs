//! `reprise audit`, against a server whose database or whose answers are changed behind its back.

mod honest;
mod memory;
mod tampered;
pub mod world;
