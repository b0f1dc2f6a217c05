//! What a device is given when it is made, and what is printed on it.

use alloc::vec::Vec;
use core::{fmt, str::FromStr};

use bech32::{Bech32m, Hrp, primitives::decode::CheckedHrpstring};
use reprise_courier::codec;
use reprise_seal::{Address, Identity, rand_core::CryptoRng};
use serde::{Deserialize, Serialize};

const PREFIX: Hrp = Hrp::parse_unchecked("rpl");

/// Too long to guess, even for someone who has recorded a proof of it.
type PairingSecret = [u8; 16];

/// A device's identity and its pairing secret. They are made once, and kept outside its store.
#[derive(Clone)]
pub struct Secrets {
    pub(crate) identity: Identity,
    pairing: PairingSecret,
}

/// A device's address and its pairing secret. Whoever has it can pair with the device. As text it
/// is Bech32m: `rpl1` and 83 characters, of which the last six are a checksum.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Label {
    address: Address,
    pub(crate) secret: PairingSecret,
}

/// Why text is no label, or bytes are no secrets.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says it")]
pub enum LabelError {
    #[error("a label starts with rpl1")]
    Prefix,
    #[error("the label's checksum is wrong, so a character is missing or mistyped")]
    Checksum,
    #[error("the label is well formed, and yet names no device")]
    Nobody,
    #[error("these are not a device's secrets, or are damaged, or are of a newer release")]
    NotSecrets,
}

impl Secrets {
    /// How many bytes they are kept as.
    pub const BYTES: usize = 53;

    /// A new device's.
    pub fn generate(rng: &mut impl CryptoRng) -> Self {
        let mut secrets = Self { identity: Identity::generate(rng), pairing: [0; _] };
        rng.fill_bytes(&mut secrets.pairing);
        secrets
    }

    /// A version, the two secrets and a checksum.
    pub fn to_bytes(&self) -> Vec<u8> {
        codec::encode(&(self.identity.secret(), &self.pairing))
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, LabelError> {
        let (identity, pairing) = codec::decode(bytes).map_err(|_| LabelError::NotSecrets)?;
        Ok(Self { identity: Identity::from_secret(identity), pairing })
    }

    /// What is printed on the device.
    pub fn label(&self) -> Label {
        Label { address: self.identity.address(), secret: self.pairing }
    }
}

impl Label {
    /// The device's address.
    pub fn address(&self) -> Address {
        self.address
    }
}

/// Letter case and surrounding space do not matter.
impl FromStr for Label {
    type Err = LabelError;

    fn from_str(text: &str) -> Result<Self, LabelError> {
        let text = text.trim().to_ascii_lowercase();
        if text.split_once('1').is_none_or(|(prefix, _)| prefix != PREFIX.as_str()) {
            return Err(LabelError::Prefix);
        }
        let checked = CheckedHrpstring::new::<Bech32m>(&text).map_err(|_| LabelError::Checksum)?;
        let bytes: Vec<_> = checked.byte_iter().collect();
        let label = bytes.split_first_chunk().and_then(|(&address, secret)| {
            Some(Self { address: address.try_into().ok()?, secret: secret.try_into().ok()? })
        });
        label.ok_or(LabelError::Nobody)
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes = [&self.address.to_bytes()[..], &self.secret].concat();
        bech32::encode_to_fmt::<Bech32m, _>(f, PREFIX, &bytes).map_err(|_| fmt::Error)
    }
}

impl fmt::Debug for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Label").field(&self.address).finish_non_exhaustive()
    }
}

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Secrets").field(&self.identity).finish_non_exhaustive()
    }
}
