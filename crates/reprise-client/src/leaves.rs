//! What an app sees of the small devices that it pairs with.

pub use reprise_leaf::{Label, LabelError, Rebuff, Report};

use crate::Address;

/// A leaf that this client knows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct LeafInfo {
    /// What is written to.
    pub address: Address,
    /// How the two stand.
    pub pairing: Pairing,
    /// Whether messages can pass now.
    pub is_connected: bool,
}

/// How a client stands with a leaf.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pairing {
    /// It has the label, and finishes when there is a link.
    Begun,
    /// The leaf has confirmed.
    Paired,
    /// It has unpaired, and tells the leaf when there is a link.
    Ending,
}

/// Why a call about a leaf failed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LeafError {
    /// The leaf said no, or this client knows that it would.
    #[error(transparent)]
    Rebuffed(#[from] Rebuff),
    /// The timeout passed. A pairing goes on all the same.
    #[error("the device has not answered")]
    Unanswered,
    /// It knows as many leaves as it may.
    #[error("this client is paired with {} devices already", crate::host::MAX_LEAVES)]
    TooMany,
}
