//! A delivery engine that settles every message exactly once.
//!
//! The engine is pure. It is told the time and what happened, and asked what to do; a host owns the
//! disk, the links and the clock. `reprise-client` is such a host, and what most programs want.
//!
//! ```
//! use reprise_courier::{store::{MemoryStore, Store}, *};
//!
//! const LINK: LinkId = LinkId(0);
//! let now = Timestamp(0);
//! let start = |peer, seed| -> Result<_, Box<dyn std::error::Error>> {
//!     let (mut courier, mut store) = (Courier::new(Config::default(), seed), MemoryStore::new());
//!     store.restore(&mut courier)?;
//!     store.load_into(&mut courier, peer)?;
//!     courier.handle(now, Input::LinkUp(LINK, LinkInfo::to(peer)));
//!     Ok((courier, store))
//! };
//! let (alice, bob) = (PeerId::from_bytes([1; 32]), PeerId::from_bytes([2; 32]));
//! let mut nodes = [start(bob, 1)?, start(alice, 2)?];
//!
//! let id = nodes[0].0.send(now, bob, Message::new("hello"))?;
//! for _ in 0..3 {
//!     let [(courier, store), (other, _)] = &mut nodes;
//!     while let Some(output) = courier.poll() {
//!         match output {
//!             Output::Commit(batch) => {
//!                 store.commit(batch)?;
//!                 courier.handle(now, Input::Committed);
//!             }
//!             Output::Transmit { packet, .. } => other.handle(now, Input::Packet(LINK, &packet)),
//!             _ => {}
//!         }
//!     }
//!     nodes.reverse();
//! }
//!
//! let [(at_bob, _), (at_alice, _)] = &nodes;
//! assert!(at_bob.inbox().map(|message| &message.payload).eq([b"hello"]));
//! assert!(at_alice.settled().map(|event| (event.id, event.outcome.is_delivered())).eq([(id, true)]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![no_std]

extern crate alloc;

mod clock;
pub mod codec;
#[doc(hidden)]
pub mod collections;
mod config;
mod engine;
mod id;
mod inbox;
mod links;
mod message;
mod outbox;
mod outcome;
pub mod store;
mod wire;

pub use clock::Timestamp;
pub use config::{Acknowledge, Capacity, Config, WhenFull};
pub use engine::{
    CallResult, ChunkRequest, Courier, Deferral, Input, Leaving, LoadError, Notice, Opening,
    Output, Stats, Unkept,
};
pub use id::{BlobId, Channel, MessageId, PeerId, Priority};
pub use inbox::{Answer, AnswerError, Received};
pub use links::{Holder, LinkId, LinkInfo, Mtu};
pub use message::{File, Message, Reservation, SendError};
pub use outcome::{Failure, Outcome, Pending, Settled, Stage, Status};
pub use wire::{Fragments, Reassembly};

/// Without the `full` feature a file is refused, and inputs about holders are ignored. Each
/// way into that code tests this, so the optimiser drops it.
const FULL: bool = cfg!(feature = "full");
/// The same for inputs about calls, and about links.
const CALLS: bool = cfg!(feature = "calls");
const LINKS: bool = cfg!(feature = "links");
