//! The engine's rules, as stories of two nodes in virtual time. `sim/` mixes the same faults at random.

#![allow(clippy::unwrap_used)]

mod calls;
mod custody;
mod inbox;
mod links;
mod media;
mod outbox;
mod retry;
mod sealing;
mod settling;
mod store;
mod time;
mod util;
mod wire;
