//! The names of devices and of groups, as bytes and as people read them.

use core::{fmt, str::FromStr};

use bech32::{Bech32m, Hrp, primitives::decode::CheckedHrpstring};
use ed25519_dalek::VerifyingKey;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha512};

const DEVICE: Hrp = Hrp::parse_unchecked("rp");
const GROUP: Hrp = Hrp::parse_unchecked("rpg");

/// A device's Ed25519 public key, so that no directory has to be trusted. As text it is Bech32m:
/// `rp1` and 58 characters, of which the last six are a checksum.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "[u8; 32]")]
pub struct Address(pub(crate) [u8; 32]);

/// Names a group. Its bytes are never an [`Address`], so one field can hold either. As text it
/// starts with `rpg1`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "[u8; 32]")]
pub struct GroupId([u8; 32]);

/// Why text or bytes name nobody.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum AddressError {
    #[error("it does not start with {0}1")]
    Prefix(Hrp),
    #[error("its checksum is wrong, so a character is missing or mistyped")]
    Checksum,
    #[error("it is well formed, and yet names nobody")]
    Nobody,
}

impl Address {
    /// Refuses bytes that nobody can hold the secret of, or that anybody can.
    pub fn from_bytes(bytes: [u8; 32]) -> Result<Self, AddressError> {
        let key = VerifyingKey::from_bytes(&bytes).ok().filter(|key| !key.is_weak());
        key.map(|_| Self(bytes)).ok_or(AddressError::Nobody)
    }

    /// The public key.
    pub fn to_bytes(self) -> [u8; 32] {
        self.0
    }

    pub(crate) fn key(self) -> VerifyingKey {
        VerifyingKey::from_bytes(&self.0).expect("an address is checked when it is made")
    }
}

impl GroupId {
    /// Refuses bytes that are a point of the curve, as about half of all are.
    pub fn from_bytes(bytes: [u8; 32]) -> Result<Self, AddressError> {
        VerifyingKey::from_bytes(&bytes).map_or(Ok(Self(bytes)), |_| Err(AddressError::Nobody))
    }

    /// The id of the MLS group.
    pub fn to_bytes(self) -> [u8; 32] {
        self.0
    }
}

macro_rules! bytes_and_text {
    ($name:ident, $prefix:ident) => {
        impl TryFrom<[u8; 32]> for $name {
            type Error = AddressError;

            fn try_from(bytes: [u8; 32]) -> Result<Self, AddressError> {
                Self::from_bytes(bytes)
            }
        }

        /// Letter case and surrounding space do not matter.
        impl FromStr for $name {
            type Err = AddressError;

            fn from_str(text: &str) -> Result<Self, AddressError> {
                Self::from_bytes(parse($prefix, text)?)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                bech32::encode_to_fmt::<Bech32m, _>(f, $prefix, &self.0).map_err(|_| fmt::Error)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    };
}

bytes_and_text!(Address, DEVICE);
bytes_and_text!(GroupId, GROUP);

fn parse(prefix: Hrp, text: &str) -> Result<[u8; 32], AddressError> {
    let text = text.trim().to_ascii_lowercase();
    if text.split_once('1').is_none_or(|(found, _)| found != prefix.as_str()) {
        return Err(AddressError::Prefix(prefix));
    }
    let checked = CheckedHrpstring::new::<Bech32m>(&text).map_err(|_| AddressError::Checksum)?;
    let bytes: alloc::vec::Vec<_> = checked.byte_iter().collect();
    bytes.try_into().map_err(|_| AddressError::Nobody)
}

/// Sixty digits that two people read to each other, to be sure that each has the other's address.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SafetyNumber([[u32; 6]; 2]);

impl SafetyNumber {
    /// The same at both ends. Each half depends on one address alone, so that whoever sits between
    /// the two must match a given 99 bits, and gains nothing from choosing two keys at once.
    pub fn of(one: Address, other: Address) -> Self {
        Self([one.min(other), one.max(other)].map(|Address(key)| {
            let hash = Sha512::new_with_prefix("reprise safety number 1").chain_update(key);
            let hash = hash.finalize();
            let (words, _) = hash.as_chunks();
            core::array::from_fn(|at| (u64::from_be_bytes(words[at]) % 100_000) as u32)
        }))
    }
}

impl fmt::Display for SafetyNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut groups = self.0.as_flattened().iter().enumerate();
        groups.try_for_each(|(at, group)| write!(f, "{}{group:05}", if at == 0 { "" } else { " " }))
    }
}
