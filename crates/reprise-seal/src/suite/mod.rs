//! The one cipher suite: `MLS_128_DHKEMX25519_AES128GCM_SHA256_Ed25519`, which every implementation
//! must have.
//!
//! The provider that comes with mls-rs draws from the system's generator, and links two NIST curves
//! that a microcontroller has no room for. This one joins the same primitives to the same HPKE.

mod primitives;

use alloc::{sync::Arc, vec, vec::Vec};

use ed25519_dalek::{Signature, Signer, VerifyingKey};
use hkdf::hmac::{Hmac, KeyInit, Mac};
use mls_rs_core::crypto::{
    CipherSuite, CipherSuiteProvider, CryptoProvider, HpkeCiphertext, HpkePsk, HpkePublicKey,
    HpkeSecretKey, SignaturePublicKey, SignatureSecretKey,
};
use mls_rs_crypto_hpke::{
    context::{ContextR, ContextS},
    dhkem::DhKem,
    hpke::Hpke,
};
use mls_rs_crypto_traits::{AeadType, KdfType, KemId};
use sha2::{Digest, Sha256};
use spin::Mutex;
use zeroize::Zeroizing;

pub(crate) use primitives::Random;
use primitives::{AesGcm, Failed, HkdfSha256, X25519, array, failed};

use crate::Identity;

pub(crate) const SUITE: CipherSuite = CipherSuite::CURVE25519_AES128;

type Result<T> = core::result::Result<T, Failed>;
type Secret = Zeroizing<Vec<u8>>;

/// It signs as one identity, whatever key it is given. So the key is parsed once, and the library
/// has none to write into each group's state.
#[derive(Clone)]
pub(crate) struct Suite(Arc<Parts>);

struct Parts {
    identity: Identity,
    random: Random,
    /// Messages come in runs from one sender, and parsing its key is a twelfth of each check.
    last_signer: Mutex<Option<VerifyingKey>>,
    hpke: Hpke<DhKem<X25519, HkdfSha256>, HkdfSha256, AesGcm>,
}

impl Suite {
    pub fn new(identity: Identity, random: Random) -> Self {
        let id = KemId::DhKemX25519Sha256;
        let kem = DhKem::new(X25519(random.clone()), HkdfSha256, id as u16, id.n_secret());
        let hpke = Hpke::new(kem, HkdfSha256, Some(AesGcm));
        Self(Arc::new(Parts { identity, random, last_signer: Mutex::new(None), hpke }))
    }

    pub fn identity(&self) -> &Identity {
        &self.0.identity
    }

    pub fn random(&self) -> &Random {
        &self.0.random
    }
}

pub(crate) fn verify(key: &VerifyingKey, signature: &[u8], data: &[u8]) -> Result<()> {
    key.verify_strict(data, &Signature::from_bytes(&array(signature)?)).map_err(failed)
}

impl CryptoProvider for Suite {
    type CipherSuiteProvider = Self;

    fn supported_cipher_suites(&self) -> Vec<CipherSuite> {
        vec![SUITE]
    }

    fn cipher_suite_provider(&self, suite: CipherSuite) -> Option<Self> {
        (suite == SUITE).then(|| self.clone())
    }
}

impl CipherSuiteProvider for Suite {
    type Error = Failed;
    type HpkeContextS = ContextS<HkdfSha256, AesGcm>;
    type HpkeContextR = ContextR<HkdfSha256, AesGcm>;

    fn cipher_suite(&self) -> CipherSuite {
        SUITE
    }

    fn hash(&self, data: &[u8]) -> Result<Vec<u8>> {
        Ok(Sha256::digest(data).to_vec())
    }

    fn mac(&self, key: &[u8], data: &[u8]) -> Result<Vec<u8>> {
        let mac = Hmac::<Sha256>::new_from_slice(key).map_err(failed)?;
        Ok(mac.chain_update(data).finalize().into_bytes().to_vec())
    }

    fn aead_seal(
        &self,
        key: &[u8],
        data: &[u8],
        aad: Option<&[u8]>,
        nonce: &[u8],
    ) -> Result<Vec<u8>> {
        AesGcm.seal(key, data, aad, nonce)
    }

    fn aead_open(
        &self,
        key: &[u8],
        data: &[u8],
        aad: Option<&[u8]>,
        nonce: &[u8],
    ) -> Result<Secret> {
        AesGcm.open(key, data, aad, nonce).map(Secret::new)
    }

    fn aead_key_size(&self) -> usize {
        AesGcm.key_size()
    }

    fn aead_nonce_size(&self) -> usize {
        AesGcm.nonce_size()
    }

    fn kdf_extract(&self, salt: &[u8], ikm: &[u8]) -> Result<Secret> {
        HkdfSha256.extract(salt, ikm).map(Secret::new)
    }

    fn kdf_expand(&self, prk: &[u8], info: &[u8], len: usize) -> Result<Secret> {
        HkdfSha256.expand(prk, info, len).map(Secret::new)
    }

    fn kdf_extract_size(&self) -> usize {
        HkdfSha256.extract_size()
    }

    fn hpke_seal(
        &self,
        to: &HpkePublicKey,
        info: &[u8],
        aad: Option<&[u8]>,
        data: &[u8],
    ) -> Result<HpkeCiphertext> {
        self.0.hpke.seal(to, info, None, aad, data).map_err(failed)
    }

    fn hpke_open(
        &self,
        sealed: &HpkeCiphertext,
        secret: &HpkeSecretKey,
        public: &HpkePublicKey,
        info: &[u8],
        aad: Option<&[u8]>,
    ) -> Result<Secret> {
        self.0.hpke.open(sealed, secret, public, info, None, aad).map_err(failed)
    }

    fn kem_derive(&self, ikm: &[u8]) -> Result<(HpkeSecretKey, HpkePublicKey)> {
        self.0.hpke.derive(ikm).map_err(failed)
    }

    fn kem_generate(&self) -> Result<(HpkeSecretKey, HpkePublicKey)> {
        self.0.hpke.generate().map_err(failed)
    }

    fn kem_public_key_validate(&self, key: &HpkePublicKey) -> Result<()> {
        self.0.hpke.public_key_validate(key).map_err(failed)
    }

    fn random_bytes(&self, bytes: &mut [u8]) -> Result<()> {
        self.0.random.fill(bytes);
        Ok(())
    }

    fn sign(&self, _: &SignatureSecretKey, data: &[u8]) -> Result<Vec<u8>> {
        Ok(self.0.identity.0.sign(data).to_bytes().into())
    }

    fn verify(&self, key: &SignaturePublicKey, signature: &[u8], data: &[u8]) -> Result<()> {
        let (bytes, last) = (array(key)?, *self.0.last_signer.lock());
        let last = last.filter(|last| *last.as_bytes() == bytes);
        let key = last.map_or_else(|| VerifyingKey::from_bytes(&bytes), Ok).map_err(failed)?;
        *self.0.last_signer.lock() = Some(key);
        verify(&key, signature, data)
    }

    // The rest serve external commits, pre-shared keys and new identities, which are not used here.

    fn hpke_setup_s(&self, _: &HpkePublicKey, _: &[u8]) -> Result<(Vec<u8>, Self::HpkeContextS)> {
        Err(Failed)
    }

    fn hpke_setup_r(
        &self,
        _: &[u8],
        _: &HpkeSecretKey,
        _: &HpkePublicKey,
        _: &[u8],
    ) -> Result<Self::HpkeContextR> {
        Err(Failed)
    }

    fn hpke_seal_psk(
        &self,
        _: &HpkePublicKey,
        _: &[u8],
        _: Option<&[u8]>,
        _: &[u8],
        _: HpkePsk<'_>,
    ) -> Result<HpkeCiphertext> {
        Err(Failed)
    }

    fn hpke_open_psk(
        &self,
        _: &HpkeCiphertext,
        _: &HpkeSecretKey,
        _: &HpkePublicKey,
        _: &[u8],
        _: Option<&[u8]>,
        _: HpkePsk<'_>,
    ) -> Result<Secret> {
        Err(Failed)
    }

    fn signature_key_generate(&self) -> Result<(SignatureSecretKey, SignaturePublicKey)> {
        Err(Failed)
    }

    fn signature_key_derive_public(&self, _: &SignatureSecretKey) -> Result<SignaturePublicKey> {
        Err(Failed)
    }
}
