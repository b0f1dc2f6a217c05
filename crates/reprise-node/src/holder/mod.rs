//! The state behind store-and-forward: of a link to a holder, and of being one.

mod cargo;
mod neighbour;
mod unanswered;

pub(crate) use cargo::{Cargo, Parcel};
pub(crate) use neighbour::{End, Greeting, Lack, Neighbour, Relay, Route};
pub(crate) use unanswered::Unanswered;
