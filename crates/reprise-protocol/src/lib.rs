//! What a device and a server say of runs, by whatever way they reach each other.
//!
//! A sealed message holds a [`Letter`], and the answer in its ACK is a [`Verdict`]. Each is a
//! version byte, and then postcard. `docs/offline.md` says who sends which.

#![cfg_attr(not(feature = "openapi"), no_std)]

extern crate alloc;

mod codec;
mod letter;
mod level;
mod stopwatch;
mod timeline;
mod verdict;

pub use codec::DecodeError;
pub use letter::{Challenge, Letter, Run, Ticket};
pub use level::Level;
pub use stopwatch::Stopwatch;
pub use timeline::{Pause, Timeline, Timings};
pub use verdict::{Accepted, Placing, Standing, Verdict};

/// A run's stats, by name.
pub type Stats = alloc::collections::BTreeMap<alloc::string::String, i64>;
