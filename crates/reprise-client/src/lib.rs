//! Messages and files between devices, on disk until each is settled exactly once.
//!
//! A [`Client`] runs the `reprise-courier` engine on a thread of its own, over a SQLite store and
//! any number of [links](link).

mod client;
mod config;
mod error;
mod host;
pub mod link;
mod notice;
pub mod store;

pub use client::{Client, Ready};
pub use config::{Clock, Config, peer_named};
pub use error::{Error, Result};
pub use notice::Notice;
pub use reprise_courier::{
    Acknowledge, Answer, AnswerError, Capacity, Config as Delivery, Failure, File, Message,
    MessageId, Outcome, PeerId, Pending, Priority, Received, Reservation, SendError, Settled,
    Stage, Stats, Status, Timestamp, WhenFull,
};
pub use store::StoreError;
