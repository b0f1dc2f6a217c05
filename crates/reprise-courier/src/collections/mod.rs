//! The ordered collections of the engine and of the layers around it.
//!
//! With the `full` feature they are built on B-trees. Each kind of B-tree is about 5 KB of code, and its
//! first entry allocates room for eleven, so a small build has sorted vectors with the same calls.

#[cfg(any(test, not(feature = "full")))]
mod map;
#[cfg(feature = "full")]
mod queue;
#[cfg(any(test, not(feature = "full")))]
mod set;
#[cfg(test)]
mod tests;

#[cfg(feature = "full")]
pub use alloc::collections::{BTreeMap as Map, BTreeSet as Set};
#[cfg(feature = "full")]
pub(crate) use queue::{QueueMap, QueueSet};
#[cfg(not(feature = "full"))]
pub(crate) use {Map as QueueMap, Set as QueueSet};

#[cfg(not(feature = "full"))]
pub use {
    map::{Entry, Map},
    set::Set,
};
