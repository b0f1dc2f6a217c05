//! Records that are not the engine's, kept among its own under a name.

use sha2::{Digest, Sha256};

use super::{ClientStore, Key, StoreError};
use crate::{Address, PeerId};

/// Starts every value, since one that is damaged is read as empty.
const VERSION: u8 = 1;

pub(crate) enum Stored {
    Missing,
    Damaged,
    Value(Vec<u8>),
}

/// Each name is a peer to itself, so it is read alone. That peer is no device's address, or a link
/// that claimed to lead there would have the engine load the record, and set it aside.
pub(crate) fn key(name: &str) -> Key {
    let mut peer: [u8; 32] = Sha256::digest(format!("reprise record 1 {name}")).into();
    while Address::from_bytes(peer).is_ok() {
        peer = Sha256::digest(peer).into();
    }
    Key { peer: PeerId::from_bytes(peer), name: [u8::MAX; _] }
}

pub(crate) fn wrap(value: &[u8]) -> Vec<u8> {
    [&[VERSION], value].concat()
}

pub(crate) fn read(store: &mut dyn ClientStore, key: Key) -> Result<Stored, StoreError> {
    let Some((_, record)) = store.records_of(key.peer)?.pop() else { return Ok(Stored::Missing) };
    match record.split_first() {
        Some((&VERSION, value)) => Ok(Stored::Value(value.into())),
        Some((&format, _)) => Err(super::LoadError { format }.into()),
        None => Ok(Stored::Damaged),
    }
}
