//! One of the host's links, and the routes through it. None of this is stored.

use alloc::string::String;
use core::time::Duration;

use reprise_courier::{
    Holder, LinkId, MessageId, PeerId, Timestamp,
    collections::{Map, Set},
};
use reprise_seal::Address;
use sha2::{Digest, Sha256};

use super::Unanswered;

#[derive(Debug)]
pub(crate) struct Neighbour {
    pub end: End,
    pub routes: Map<PeerId, Route>,
    /// The serials of parcels that it has been offered and has not answered for.
    pub offers: Unanswered<u64>,
    /// The peers whose mail from it there has been no room for.
    pub left_with_it: Set<PeerId>,
    /// The first parcel that it has not been considered for.
    pub next_parcel: u64,
    /// How much longer it is given to answer, for having been silent.
    pub offer_pause: Duration,
}

#[derive(Debug)]
pub(crate) enum End {
    Device {
        address: Address,
        /// Until it has answered.
        greeting: Option<Greeting>,
    },
    Relay(Relay),
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Greeting {
    pub challenge: u64,
    pub pause: Duration,
    /// What the link costs once its other end is known to be genuine.
    pub cost: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Relay {
    pub name: String,
    /// What it last said that it lacks, until that has been acted on.
    pub lacks: Option<Lack>,
    pub last_restock: Option<Timestamp>,
    pub was_stocked: bool,
    pub has_challenged: bool,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Lack {
    pub one_time: u32,
    pub last_resort: bool,
    pub has_useless_stock: bool,
}

/// The way to one peer through one holder. To the courier it is a link.
#[derive(Debug)]
pub(crate) struct Route {
    pub to: Address,
    /// `None` while it is paused.
    pub link: Option<LinkId>,
    pub deposits: Unanswered<Option<MessageId>>,
    /// How long it was last paused for.
    pub pause: Duration,
}

impl Neighbour {
    pub fn new(end: End) -> Self {
        Self {
            end,
            routes: Map::new(),
            left_with_it: Set::new(),
            offers: Unanswered::default(),
            next_parcel: 0,
            offer_pause: Duration::ZERO,
        }
    }

    pub fn device(&self) -> Option<Address> {
        if let End::Device { address, .. } = self.end { Some(address) } else { None }
    }

    /// Its name as a holder, and its cost: any direct link is cheaper, and a relay is surer than a
    /// carrier.
    pub fn as_holder(&self) -> (Holder, u32) {
        let (name, cost) = match &self.end {
            End::Relay(relay) => (Sha256::digest(&relay.name).into(), 1 << 20),
            End::Device { address, .. } => (address.to_bytes(), 1 << 21),
        };
        (Holder(u64::from_be_bytes(core::array::from_fn(|at| name[at]))), cost)
    }
}
