//! Couriers on direct links, with nothing sealed.

mod fault;
mod letter;
mod model;
mod plan;
mod seen;
mod world;

use seen::Seen;
pub use world::World;

type Dice = crate::dice::Dice<fault::Fault>;
