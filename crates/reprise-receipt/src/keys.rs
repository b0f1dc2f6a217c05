use std::cell::RefCell;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use jsonwebtoken::{
    Algorithm, EncodingKey,
    crypto::{JwtSigner, rust_crypto::DEFAULT_PROVIDER},
    jwk::{self, AlgorithmParameters},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Receipt;

/// What comes before an Ed25519 secret in PKCS #8 (RFC 8410), the one form that the library takes.
const PKCS8_PREFIX: &[u8] = b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";
/// Enough to tell one server's keys apart, in a receipt that may have to fit in an ACK.
const ID_BYTES: usize = 9;

thread_local! {
    /// Making one costs as much as a signature, and it cannot be shared between threads.
    static SIGNER: RefCell<Option<(PublicKey, Box<dyn JwtSigner>)>> = RefCell::default();
}

/// Why something is no key for receipts.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct KeyError(String);

impl KeyError {
    fn new(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}

/// What a server signs receipts with.
pub struct SecretKey {
    secret: EncodingKey,
    public: PublicKey,
}

impl SecretKey {
    /// The key that 32 random bytes stand for.
    pub fn from_secret(secret: &[u8; 32]) -> Result<Self, KeyError> {
        let secret = EncodingKey::from_ed_der(&[PKCS8_PREFIX, secret].concat());
        let jwk = jwk::Jwk::from_encoding_key(&secret, Algorithm::EdDSA).map_err(KeyError::new)?;
        let AlgorithmParameters::OctetKeyPair(pair) = jwk.algorithm else {
            return Err(KeyError::new("it is not an Ed25519 key"));
        };
        Ok(Self { secret, public: PublicKey::from_base64(&pair.x)? })
    }

    /// What checks its signatures.
    pub fn public(&self) -> PublicKey {
        self.public
    }

    /// The signature alone, for [`Receipt::with_signature`].
    pub fn sign(&self, receipt: &Receipt) -> Result<Vec<u8>, KeyError> {
        let input = receipt.signing_input(self.public);
        let signer = match SIGNER.take() {
            Some((of_key, signer)) if of_key == self.public => signer,
            _ => (DEFAULT_PROVIDER.signer_factory)(&Algorithm::EdDSA, &self.secret)
                .map_err(KeyError::new)?,
        };
        let signature = signer.try_sign(input.as_bytes());
        SIGNER.set(Some((self.public, signer)));
        signature.map_err(KeyError::new)
    }
}

/// An Ed25519 public key.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PublicKey(pub [u8; 32]);

impl PublicKey {
    /// Its `kid`: the start of the key itself.
    pub fn id(self) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(&self.0[..ID_BYTES])
    }

    /// As a server publishes it.
    pub fn to_jwk(self) -> Jwk {
        let x = BASE64_URL_SAFE_NO_PAD.encode(self.0);
        Jwk { kty: "OKP", crv: "Ed25519", alg: "EdDSA", kid: self.id(), x }
    }

    fn from_jwk(jwk: &Value) -> Result<Self, KeyError> {
        #[derive(Deserialize)]
        struct Written {
            kty: String,
            crv: String,
            x: String,
        }
        match Written::deserialize(jwk) {
            Ok(key) if key.kty == "OKP" && key.crv == "Ed25519" => Self::from_base64(&key.x),
            Ok(_) => Err(KeyError::new("it is not an Ed25519 key")),
            Err(error) => Err(KeyError(format!("it is not a JSON Web Key for Ed25519: {error}"))),
        }
    }

    fn from_base64(x: &str) -> Result<Self, KeyError> {
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(x).ok().and_then(|bytes| bytes.try_into().ok());
        bytes.map(Self).ok_or_else(|| KeyError::new("its x is not 32 bytes in base64url"))
    }
}

/// A public key as a JSON Web Key (RFC 8037).
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Jwk {
    kty: &'static str,
    crv: &'static str,
    alg: &'static str,
    /// What a receipt's header names it by.
    kid: String,
    x: String,
}

/// The keys whose receipts are believed.
#[derive(Debug, Clone)]
pub struct PublicKeys(pub(crate) Vec<PublicKey>);

impl PublicKeys {
    /// Reads the answer of `GET /v1/server`, or one of the keys in it.
    pub fn from_json(json: &str) -> Result<Self, KeyError> {
        let json = json.strip_prefix('\u{feff}').unwrap_or(json);
        let json: Value = serde_json::from_str(json).map_err(KeyError::new)?;
        let keys = match json.get("receipt_keys") {
            Some(Value::Array(keys)) if !keys.is_empty() => keys.as_slice(),
            Some(_) => return Err(KeyError::new("its receipt_keys is not a list of keys")),
            None => std::slice::from_ref(&json),
        };
        keys.iter().map(PublicKey::from_jwk).collect::<Result<_, _>>().map(Self)
    }
}
