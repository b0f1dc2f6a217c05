//! The courier, sealed: MLS conversations and groups, relays, and carrying for others.
//!
//! A [`Node`] is driven as a [`Courier`](reprise_courier::Courier) is, and is as pure: it is told the
//! time, handed its randomness, and asked what to do. Nothing goes on a link in the clear.
//! `reprise-client` is its host, and what most programs want.
//!
//! ```
//! use chacha20::ChaCha20Rng;
//! use reprise_courier::{store::{MemoryStore, Store}, LinkId, LinkInfo, Message, Timestamp};
//! use reprise_node::*;
//! use reprise_seal::{Identity, rand_core::SeedableRng};
//!
//! const LINK: LinkId = LinkId(0);
//! let now = Timestamp(1_800_000_000_000);
//! let [alice, bob] = [1, 2].map(|n| Identity::from_secret([n; 32]));
//! let start = |me: &Identity, peer: &Identity, seed| -> Result<_, Box<dyn std::error::Error>> {
//!     let mut node = Node::new(Config::default(), me.clone(), ChaCha20Rng::seed_from_u64(seed));
//!     let (mut store, peer) = (MemoryStore::new(), peer.address().peer());
//!     store.restore(&mut node)?;
//!     store.load_into(&mut node, peer)?;
//!     node.handle(now, Input::LinkUp(LINK, LinkInfo::to(peer)));
//!     Ok((node, store))
//! };
//! let mut nodes = [start(&alice, &bob, 1)?, start(&bob, &alice, 2)?];
//!
//! nodes[0].0.send(now, bob.address().peer(), Message::new("hello"))?;
//! for _ in 0..4 {
//!     let [(node, store), (other, _)] = &mut nodes;
//!     while let Some(output) = node.poll() {
//!         match output {
//!             Output::Commit(batch) => {
//!                 store.commit(batch)?;
//!                 node.handle(now, Input::Committed);
//!             }
//!             Output::Transmit { packet, .. } => other.handle(now, Input::Packet(LINK, &packet)),
//!             _ => {}
//!         }
//!     }
//!     nodes.reverse();
//! }
//!
//! assert!(nodes[1].0.inbox().map(|message| message.payload).eq([b"hello"]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![no_std]

extern crate alloc;

mod config;
mod group;
mod holder;
pub mod hop;
mod io;
mod name;
mod node;
mod peer;
mod records;
mod timers;
pub mod wire;

pub use config::{Carry, Config};
pub use group::{GroupError, GroupInfo};
pub use io::{Carrying, Input, Notice, Output, Received, Settled, Stats};
pub use name::{Named, Recipient};
pub use node::Node;
pub use records::{is_key_package, is_message};

/// Without the `full` feature a node is a guest, is in no group, and uses no relay or carrier. Each
/// way into that code tests this, so the optimiser drops it.
const FULL: bool = cfg!(feature = "full");
