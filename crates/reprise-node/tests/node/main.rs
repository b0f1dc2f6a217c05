//! Nodes on memory stores, in virtual time.

#![allow(clippy::unwrap_used)]

mod bounds;
mod carrying;
mod conversations;
mod forgery;
mod groups;
mod key_packages;
mod openmls;
mod relay;
mod restarts;
mod util;
