//! What the relay keeps in the database.

pub(super) mod key_packages;
pub(super) mod mail;
pub(super) mod usage;

/// An address, as it is stored.
type Key = [u8; 32];
