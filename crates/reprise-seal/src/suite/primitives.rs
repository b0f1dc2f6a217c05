//! RustCrypto's primitives, in the shapes that mls-rs builds HPKE from.

use alloc::{boxed::Box, sync::Arc, vec, vec::Vec};

use aes_gcm::{
    Aes128Gcm, KeyInit,
    aead::{Aead, Payload},
};
use hkdf::Hkdf;
use mls_rs_core::{
    crypto::{HpkePublicKey, HpkeSecretKey},
    error::IntoAnyError,
};
use mls_rs_crypto_traits::{AeadId, AeadType, DhType, KdfId, KdfType, SamplingMethod};
use rand_core::CryptoRng;
use sha2::Sha256;
use spin::Mutex;
use x25519_dalek::{PublicKey, StaticSecret};

/// Saying more would help nobody but an attacker.
#[derive(Debug)]
pub struct Failed;

impl IntoAnyError for Failed {}

pub fn failed<E>(_: E) -> Failed {
    Failed
}

pub fn array<const N: usize>(bytes: &[u8]) -> Result<[u8; N], Failed> {
    bytes.try_into().map_err(failed)
}

/// The caller's generator. The library clones its provider freely, and the clones must not repeat
/// each other.
#[derive(Clone)]
pub struct Random(Arc<Mutex<Box<dyn CryptoRng + Send>>>);

impl Random {
    pub fn new(rng: impl CryptoRng + Send + 'static) -> Self {
        Self(Arc::new(Mutex::new(Box::new(rng))))
    }

    pub fn fill(&self, bytes: &mut [u8]) {
        self.0.lock().fill_bytes(bytes);
    }
}

#[derive(Clone)]
pub struct X25519(pub Random);

impl DhType for X25519 {
    type Error = Failed;

    fn dh(&self, secret: &HpkeSecretKey, public: &HpkePublicKey) -> Result<Vec<u8>, Failed> {
        let shared = StaticSecret::from(array(secret)?).diffie_hellman(&array(public)?.into());
        // RFC 9180, section 7.1.4.
        shared.was_contributory().then(|| shared.as_bytes().into()).ok_or(Failed)
    }

    fn generate(&self) -> Result<(HpkeSecretKey, HpkePublicKey), Failed> {
        let mut secret = vec![0; 32];
        self.0.fill(&mut secret);
        let secret = secret.into();
        self.to_public(&secret).map(|public| (secret, public))
    }

    fn to_public(&self, secret: &HpkeSecretKey) -> Result<HpkePublicKey, Failed> {
        Ok(PublicKey::from(&StaticSecret::from(array(secret)?)).as_bytes().to_vec().into())
    }

    fn bitmask_for_rejection_sampling(&self) -> SamplingMethod {
        SamplingMethod::HpkeWithoutBitmask
    }

    fn secret_key_size(&self) -> usize {
        32
    }

    fn public_key_size(&self) -> usize {
        32
    }

    fn public_key_validate(&self, key: &HpkePublicKey) -> Result<(), Failed> {
        array::<32>(key).map(drop)
    }
}

#[derive(Clone)]
pub struct HkdfSha256;

impl KdfType for HkdfSha256 {
    type Error = Failed;

    fn kdf_id(&self) -> u16 {
        KdfId::HkdfSha256 as u16
    }

    fn expand(&self, prk: &[u8], info: &[u8], len: usize) -> Result<Vec<u8>, Failed> {
        let mut key = vec![0; len];
        Hkdf::<Sha256>::from_prk(prk).map_err(failed)?.expand(info, &mut key).map_err(failed)?;
        Ok(key)
    }

    fn extract(&self, salt: &[u8], ikm: &[u8]) -> Result<Vec<u8>, Failed> {
        Ok(Hkdf::<Sha256>::extract(Some(salt), ikm).0.to_vec())
    }

    fn extract_size(&self) -> usize {
        KdfId::HkdfSha256.extract_size()
    }
}

#[derive(Clone)]
pub struct AesGcm;

impl AeadType for AesGcm {
    type Error = Failed;

    fn aead_id(&self) -> u16 {
        AeadId::Aes128Gcm as u16
    }

    fn seal(
        &self,
        key: &[u8],
        msg: &[u8],
        aad: Option<&[u8]>,
        nonce: &[u8],
    ) -> Result<Vec<u8>, Failed> {
        let payload = Payload { msg, aad: aad.unwrap_or_default() };
        let cipher = Aes128Gcm::new_from_slice(key).map_err(failed)?;
        cipher.encrypt(&array(nonce)?.into(), payload).map_err(failed)
    }

    fn open(
        &self,
        key: &[u8],
        msg: &[u8],
        aad: Option<&[u8]>,
        nonce: &[u8],
    ) -> Result<Vec<u8>, Failed> {
        let payload = Payload { msg, aad: aad.unwrap_or_default() };
        let cipher = Aes128Gcm::new_from_slice(key).map_err(failed)?;
        cipher.decrypt(&array(nonce)?.into(), payload).map_err(failed)
    }

    fn key_size(&self) -> usize {
        AeadId::Aes128Gcm.key_size()
    }

    fn nonce_size(&self) -> usize {
        AeadId::Aes128Gcm.nonce_size()
    }
}
