use alloc::vec::Vec;
use core::time::Duration;

use mls_rs::{
    MlsMessage,
    group::{LeafNode, LeafNodeSource},
    mls_rs_codec::{MlsDecode, MlsEncode, MlsSize},
};

use super::{device::address_of, tree::lives_too_long};
use crate::{Address, Refusal, Time, suite};

/// The version at the start of an `MLSMessage`, which is outside what is signed.
const MLS_1_0: [u8; 2] = [0, 1];

/// What lets others start a conversation with a device that is not there.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct KeyPackage {
    bytes: Vec<u8>,
    address: Address,
    valid_from: Time,
    expires: Time,
}

impl KeyPackage {
    /// How long one lives.
    pub const LIFETIME: Duration = Duration::from_hours(28 * 24);
    /// So that a peer whose clock is a little behind can use a new one.
    pub(crate) const BACKDATED: Duration = Duration::from_hours(1);
    /// One with less than this left is replaced, so that a Welcome made from it has time to arrive.
    pub const FRESH_FOR: Duration = Duration::from_hours(14 * 24);
    /// Ours have under 300.
    pub const MAX_BYTES: usize = 1_024;

    /// Reads an `MLSMessage`, and checks that the address in it signed it.
    pub fn read(bytes: &[u8]) -> Result<Self, Refusal> {
        let is_readable = bytes.len() <= Self::MAX_BYTES && bytes.starts_with(&MLS_1_0);
        let message = is_readable.then(|| MlsMessage::from_bytes(bytes).ok()).flatten();
        let package = message.and_then(MlsMessage::into_key_package);
        let package = package.ok_or(Refusal::Malformed)?;
        let content = package.mls_encode_to_vec().map_err(|_| Refusal::Malformed)?;
        let leaf = leaf_of(&package, &content)?;
        let LeafNodeSource::KeyPackage(lifetime) = &leaf.leaf_node_source else {
            return Err(Refusal::Invalid);
        };
        if package.cipher_suite != suite::SUITE || lives_too_long(&leaf) {
            return Err(Refusal::Invalid);
        }
        let address = address_of(package.signing_identity())?;
        suite::verify(&address.key(), &package.signature, &signed_part(&package, content)?)
            .map_err(|_| Refusal::Forged)?;
        let [valid_from, expires] = [lifetime.not_before, lifetime.not_after].map(Time::of);
        Ok(Self { bytes: bytes.into(), address, valid_from, expires })
    }

    /// [`read`](Self::read), of one that must be `owner`'s and valid `now`.
    pub fn read_valid(bytes: &[u8], owner: Address, now: Time) -> Result<Self, Refusal> {
        let package = Self::read(bytes)?;
        if package.address != owner {
            return Err(Refusal::Forged);
        }
        package.check(now).map(|()| package)
    }

    /// Whether it may be used `now`.
    pub fn check(&self, now: Time) -> Result<(), Refusal> {
        match now {
            _ if now < self.valid_from => Err(Refusal::KeyPackageNotYetValid),
            _ if now > self.expires => Err(Refusal::KeyPackageExpired),
            _ => Ok(()),
        }
    }

    /// Whether it is worth handing out `now`.
    pub fn is_fresh(&self, now: Time) -> bool {
        self.valid_from <= now && self.expires.since(now) >= Self::FRESH_FOR
    }

    /// Whose it is.
    pub fn address(&self) -> Address {
        self.address
    }

    /// Its last second.
    pub fn expires(&self) -> Time {
        self.expires
    }

    /// What [`read`](Self::read) takes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }
}

/// The library does not tell when a package starts to be valid, but it can read the leaf that does.
fn leaf_of(package: &mls_rs::KeyPackage, content: &[u8]) -> Result<LeafNode, Refusal> {
    let before =
        ((package.version, package.cipher_suite), &package.hpke_init_key).mls_encoded_len();
    LeafNode::mls_decode(&mut &content[before..]).map_err(|_| Refusal::Malformed)
}

/// RFC 9420, sections 5.1.2 and 10. Without `std`, the library checks this only inside a commit.
fn signed_part(package: &mls_rs::KeyPackage, mut content: Vec<u8>) -> Result<Vec<u8>, Refusal> {
    content.truncate(content.len() - package.signature.mls_encoded_len());
    (b"MLS 1.0 KeyPackageTBS".to_vec(), content).mls_encode_to_vec().map_err(|_| Refusal::Malformed)
}
