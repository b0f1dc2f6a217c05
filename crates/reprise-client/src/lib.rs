//! Sealed messages and files between devices, on disk until each is settled exactly once.
//!
//! A [`Client`] runs a `reprise-node` on a thread of its own, over an encrypted SQLite store and any
//! number of [links](link). `docs/client.md` is the manual.
//!
//! ```
//! use reprise_client::{Client, Config, Message, StoreKey};
//!
//! # let folder = tempfile::tempdir()?;
//! # let bob = Client::in_memory(Config::default())?.address();
//! let key = StoreKey::generate()?;
//! let client = Client::open(&folder, &key, Config::default())?;
//! let id = client.send(bob, Message::new("hello"))?;
//! drop(client);
//!
//! let client = Client::open(&folder, &key, Config::default())?;
//! assert_eq!(client.outbox()?[0].id, id);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod client;
mod config;
mod error;
mod file_key;
pub mod games;
mod host;
mod leaves;
pub mod link;
mod notice;
mod random;
mod received;
pub mod store;
pub mod telemetry;

pub use client::{Client, Ready};
pub use config::{Clock, Config};
pub use error::{Error, Result};
pub use leaves::{Label, LabelError, LeafError, LeafInfo, Pairing, Rebuff, Report};
pub use notice::{Neighbour, Notice};
pub use received::Received;
pub use reprise_courier::{
    Acknowledge, Answer, AnswerError, Capacity, Config as Delivery, Failure, Message, MessageId,
    Outcome, PeerId, Pending, Priority, Reservation, SendError, Stage, Status, Timestamp, WhenFull,
};
pub use reprise_node::{
    Carry, Carrying, GroupError, GroupInfo, Named, Recipient, Settled, Stats, hop::NotHeld,
};
pub use reprise_seal::{Address, AddressError, GroupId, Identity, Refusal, SafetyNumber};
pub use store::{StoreError, StoreKey};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/client.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/offline.md")]
struct OfflineManual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/telemetry.md")]
struct TelemetryManual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/leaf.md")]
#[doc = concat!("```\n", include_str!("../examples/sensor.rs"), "```")]
struct LeafManual;
