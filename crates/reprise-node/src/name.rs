//! The courier knows a peer as 32 bytes. Here they are a device's address, or a group's id.

use core::{fmt, str::FromStr};

use reprise_courier::PeerId;
use reprise_seal::{Address, AddressError, GroupId};

/// Something that can be written to.
pub trait Named {
    /// What the courier knows it as.
    fn peer(self) -> PeerId;
}

impl Named for PeerId {
    fn peer(self) -> PeerId {
        self
    }
}

impl Named for Address {
    fn peer(self) -> PeerId {
        PeerId::from_bytes(self.to_bytes())
    }
}

impl Named for GroupId {
    fn peer(self) -> PeerId {
        PeerId::from_bytes(self.to_bytes())
    }
}

/// What a [`PeerId`] stands for, with the text form of either.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Recipient {
    Device(Address),
    Group(GroupId),
}

impl Named for Recipient {
    fn peer(self) -> PeerId {
        match self {
            Self::Device(address) => address.peer(),
            Self::Group(group) => group.peer(),
        }
    }
}

impl TryFrom<PeerId> for Recipient {
    type Error = AddressError;

    fn try_from(peer: PeerId) -> Result<Self, AddressError> {
        let device = Address::from_bytes(peer.to_bytes()).map(Self::Device);
        device.or_else(|_| GroupId::from_bytes(peer.to_bytes()).map(Self::Group))
    }
}

impl FromStr for Recipient {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        match text.parse() {
            Err(AddressError::Prefix(_)) => text.parse().map(Self::Device),
            group => group.map(Self::Group),
        }
    }
}

impl fmt::Display for Recipient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Device(address) => address.fmt(f),
            Self::Group(group) => group.fmt(f),
        }
    }
}

pub(crate) fn address_of(peer: PeerId) -> Option<Address> {
    Address::from_bytes(peer.to_bytes()).ok()
}
