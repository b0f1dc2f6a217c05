use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

/// The secret that all servers on a database share. Only they check what it makes, so a MAC serves
/// as well as a signature would, at a hundredth of the cost.
#[derive(Clone)]
pub struct Key(Hmac<Sha256>);

impl Key {
    /// From 32 random bytes.
    pub fn new(secret: &[u8; 32]) -> Self {
        Self(Hmac::new_from_slice(secret).expect("HMAC takes a key of any length"))
    }

    /// What an address is kept as. It differs from day to day.
    pub fn hash_address(&self, day: i64, address: &[u8]) -> [u8; 32] {
        self.mac("address 1", &[&day.to_le_bytes(), address]).finalize().into_bytes().into()
    }

    /// Keeps a thief from knowing which parts of a tape are indexed.
    pub(crate) fn salt(&self, seed: u64) -> u64 {
        let digest = self.mac("sketch 1", &[&seed.to_le_bytes()]).finalize().into_bytes();
        digest.iter().fold(0, |salt, &byte| salt << 8 | u64::from(byte))
    }

    /// Only the last part may vary in length.
    pub(crate) fn mac(&self, purpose: &str, parts: &[&[u8]]) -> Hmac<Sha256> {
        let mac = self.0.clone().chain_update(purpose).chain_update([0]);
        parts.iter().fold(mac, Mac::chain_update)
    }
}
