use alloc::vec::Vec;
use core::fmt;

use ed25519_dalek::{Signer, SigningKey};
use rand_core::CryptoRng;
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use crate::{Address, Refusal};

/// A device's secret key.
#[derive(Clone)]
pub struct Identity(pub(crate) SigningKey);

/// An Ed25519 signature.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signature(#[serde(with = "serde_bytes")] pub [u8; 64]);

impl Identity {
    /// A new one.
    pub fn generate(rng: &mut impl CryptoRng) -> Self {
        let mut secret = Zeroizing::new([0; 32]);
        rng.fill_bytes(&mut *secret);
        Self::from_secret(*secret)
    }

    /// The one that [`secret`](Self::secret) came from.
    pub fn from_secret(secret: [u8; 32]) -> Self {
        Self(SigningKey::from_bytes(&secret))
    }

    /// Whoever has this is the device.
    pub fn secret(&self) -> &[u8; 32] {
        self.0.as_bytes()
    }

    /// What others write to.
    pub fn address(&self) -> Address {
        Address(self.0.verifying_key().to_bytes())
    }

    /// Signs `parts` for one purpose, so that the signature is good for no other. All parts but the
    /// last must have a fixed length.
    pub fn sign(&self, purpose: &str, parts: &[&[u8]]) -> Signature {
        Signature(self.0.sign(&statement(purpose, parts)).to_bytes())
    }
}

impl Address {
    /// Checks what [`Identity::sign`] made.
    pub fn verify(
        self,
        purpose: &str,
        parts: &[&[u8]],
        Signature(signature): &Signature,
    ) -> Result<(), Refusal> {
        let checked = self.key().verify_strict(&statement(purpose, parts), &signature.into());
        checked.map_err(|_| Refusal::Forged)
    }
}

/// MLS signs with the same key, and none of its statements starts with a zero.
fn statement(purpose: &str, parts: &[&[u8]]) -> Vec<u8> {
    [b"\0reprise ", purpose.as_bytes(), b"\0", &parts.concat()].concat()
}

impl fmt::Debug for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Identity").field(&self.address()).finish()
    }
}
