//! The node's own records. They share the courier's store, its batches and its encoding.

use reprise_courier::{MessageId, PeerId, store::Key};

/// What a record is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Record {
    KeyPackage([u8; 12]),
    Group(Prefix),
    GroupSend(Prefix),
    Parcel(u64),
    /// Its conversations, which are loaded with it.
    Peer(PeerId),
}

/// Enough of a random id to name it.
pub(crate) type Prefix = [u8; 13];

pub(crate) fn prefix_of(group: PeerId) -> Prefix {
    let bytes = group.to_bytes();
    core::array::from_fn(|at| bytes[at])
}

/// Without its peer, an id is a random epoch and a count.
pub(crate) fn number_of(id: MessageId) -> Prefix {
    let bytes = id.to_bytes();
    core::array::from_fn(|at| bytes[32 + at])
}

/// Whether a record holds a message, sent, received or carried. A store that is short of room may
/// refuse a new one of these. It must take the rest, or the old ones could never leave.
pub fn is_message(key: Key) -> bool {
    let is_keys = matches!(Record::of(key), Some(Record::KeyPackage(_) | Record::Group(_)));
    key.is_needed_at_start() && !is_keys
}

/// Whether a record holds the secrets of a key package. Each has a name of its own and never changes,
/// so nodes that share a store need not take turns to write these.
pub fn is_key_package(key: Key) -> bool {
    matches!(Record::of(key), Some(Record::KeyPackage(_)))
}

impl Record {
    pub fn key(self) -> Key {
        let named = |peer, kind, rest: &[u8]| {
            let mut name = [0; 14];
            name[0] = kind;
            name[1..=rest.len()].copy_from_slice(rest);
            Key { peer, name }
        };
        match self {
            Self::KeyPackage(id) => named(PeerId::NOBODY, 0x08, &id),
            Self::Group(id) => named(PeerId::NOBODY, 0x09, &id),
            Self::GroupSend(id) => named(PeerId::NOBODY, 0x0a, &id),
            Self::Parcel(serial) => named(PeerId::NOBODY, 0x0b, &serial.to_be_bytes()),
            Self::Peer(peer) => named(peer, 0x20, &[]),
        }
    }

    /// `None` if it is the courier's.
    pub fn of(Key { peer, name: [kind, rest @ ..] }: Key) -> Option<Self> {
        Some(match kind {
            0x08 => Self::KeyPackage(*rest.first_chunk()?),
            0x09 => Self::Group(rest),
            0x0a => Self::GroupSend(rest),
            0x0b => Self::Parcel(u64::from_be_bytes(*rest.first_chunk()?)),
            0x20 => Self::Peer(peer),
            _ => return None,
        })
    }
}
