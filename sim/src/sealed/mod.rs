//! Nodes: conversations and groups, over direct links, relays and carriers, with an adversary.

mod fault;
mod holder;
mod model;
mod plan;
mod seen;
mod wiretap;
mod world;

use fault::Fault;
use seen::Seen;
pub use world::World;

type Dice = crate::dice::Dice<Fault>;
