use std::fmt;

use zeroize::Zeroizing;

use crate::{Result, random};

/// What a store is encrypted under. The app keeps it somewhere else, such as the system's keychain.
#[derive(Clone)]
pub struct StoreKey(Zeroizing<[u8; 32]>);

impl StoreKey {
    /// A new key, from the system's randomness.
    pub fn generate() -> Result<Self> {
        Ok(Self::from_bytes(random::bytes()?))
    }

    /// The bytes must be random. A passphrase needs a slow hash first, such as Argon2.
    pub fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes.into())
    }

    /// What the app must keep to open the store again.
    pub fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }
}

impl fmt::Debug for StoreKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StoreKey").finish_non_exhaustive()
    }
}
