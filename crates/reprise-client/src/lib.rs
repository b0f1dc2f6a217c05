//! Messages and files between devices, on disk until each is settled exactly once.
//!
//! A [`Client`] runs the `reprise-courier` engine on a thread of its own, over a SQLite store and
//! any number of [links](link). `docs/client.md` is the manual.
//!
//! ```
//! use reprise_client::{Client, Config, Message, peer_named};
//!
//! # let folder = tempfile::tempdir()?;
//! let client = Client::open(&folder, Config::new(peer_named("alice")))?;
//! let id = client.send(peer_named("bob"), Message::new("hello"))?;
//! drop(client);
//!
//! let client = Client::open(&folder, Config::new(peer_named("alice")))?;
//! assert_eq!(client.outbox()?[0].id, id);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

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

#[cfg(doctest)]
#[doc = include_str!("../../../docs/client.md")]
struct Manual;
