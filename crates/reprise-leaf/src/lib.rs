//! A microcontroller's end of sealed, exactly-once messaging with a phone.
//!
//! A [`Leaf`] runs the same node as the phone's `reprise-client`. The firmware hands it its
//! [`Secrets`], a random generator, a [store](flash::FlashStore), a [`Link`] and a monotonic tick.
//! It hears only the phones that have paired with it by its [`Label`], and they tell it the date.
//! `docs/leaf.md` is the manual.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod calendar;
mod config;
mod error;
pub mod flash;
mod label;
mod leaf;
mod link;
pub mod serial;
pub mod wire;

pub use config::Config;
pub use error::Error;
pub use label::{Label, LabelError, Secrets};
pub use leaf::Leaf;
pub use link::{Link, SerialLink};
pub use reprise_courier::{
    Capacity, Failure, Message, MessageId, Mtu, Outcome, SendError,
    store::{MemoryStore, Store},
};
pub use reprise_node::{Received, Settled};
pub use reprise_seal::{Address, Refusal, Time, rand_core};
pub use wire::{Rebuff, Report};
