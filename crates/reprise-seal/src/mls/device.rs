use alloc::{vec, vec::Vec};
use core::fmt;

use mls_rs::{
    Client, ExtensionList, IdentityProvider,
    client_builder::{
        ClientBuilder, EmptyConfig, WithCryptoProvider, WithGroupStateStorage,
        WithIdentityProvider, WithKeyPackageRepo, WithMlsRules, WithPskStore,
    },
    error::IntoAnyError,
    identity::{CredentialType, SigningIdentity, basic::BasicCredential},
    time::MlsTime,
};
use mls_rs_core::identity::MemberValidationContext;
use rand_core::CryptoRng;

use super::{
    KeyPackage,
    rules::Rules,
    shelf::Shelf,
    tray::{NoSharedKeys, Tray},
};
use crate::{
    Address, GroupId, Identity, Refusal,
    suite::{Random, SUITE, Suite},
};

pub(super) type Config = WithGroupStateStorage<
    Shelf,
    WithIdentityProvider<KeysAreNames, WithCryptoProvider<Suite, Stores>>,
>;
type Stores =
    WithMlsRules<Rules, WithPskStore<NoSharedKeys, WithKeyPackageRepo<Tray, EmptyConfig>>>;

/// An identity, and the randomness that its keys are drawn from.
#[derive(Clone)]
pub struct Device(pub(super) Suite);

impl Device {
    /// `rng` must never repeat itself, across restarts too.
    pub fn new(identity: Identity, rng: impl CryptoRng + Send + 'static) -> Self {
        Self(Suite::new(identity, Random::new(rng)))
    }

    /// Its secret key.
    pub fn identity(&self) -> &Identity {
        self.0.identity()
    }

    /// What others write to.
    pub fn address(&self) -> Address {
        self.identity().address()
    }

    /// Bytes from its generator.
    pub fn random<const N: usize>(&self) -> [u8; N] {
        let mut bytes = [0; N];
        self.0.random().fill(&mut bytes);
        bytes
    }

    /// An id that no group has.
    pub fn new_group_id(&self) -> GroupId {
        loop {
            if let Ok(id) = GroupId::from_bytes(self.random()) {
                return id;
            }
        }
    }

    /// Each group gets a client of its own, so that its state can be stored and dropped on its own.
    pub(super) fn client(&self, shelf: Shelf, tray: Tray) -> Client<Config> {
        let key = self.address().to_bytes().to_vec();
        let name = BasicCredential::new(key.clone()).into_credential();
        ClientBuilder::new_empty()
            .key_package_repo(tray)
            .psk_store(NoSharedKeys)
            .crypto_provider(self.0.clone())
            .identity_provider(KeysAreNames)
            .group_state_storage(shelf)
            .mls_rules(Rules)
            .key_package_lifetime(KeyPackage::BACKDATED + KeyPackage::LIFETIME)
            .signing_identity(SigningIdentity::new(name, key.into()), Vec::new().into(), SUITE)
            .build()
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&self.address()).finish()
    }
}

/// A member's credential must be its signing key, which is its address.
pub(super) fn address_of(member: &SigningIdentity) -> Result<Address, Refusal> {
    let name = member.credential.as_basic().ok_or(Refusal::Invalid)?.identifier();
    let key = name.try_into().ok().filter(|_| name == &*member.signature_key);
    key.and_then(|key| Address::from_bytes(key).ok()).ok_or(Refusal::Forged)
}

#[derive(Debug, Clone)]
pub(super) struct KeysAreNames;

impl IntoAnyError for Refusal {}

impl IdentityProvider for KeysAreNames {
    type Error = Refusal;

    fn validate_member(
        &self,
        member: &SigningIdentity,
        _: Option<MlsTime>,
        _: MemberValidationContext<'_>,
    ) -> Result<(), Refusal> {
        address_of(member).map(drop)
    }

    fn validate_external_sender(
        &self,
        _: &SigningIdentity,
        _: Option<MlsTime>,
        _: Option<&ExtensionList>,
    ) -> Result<(), Refusal> {
        Err(Refusal::NotAMember)
    }

    fn identity(&self, member: &SigningIdentity, _: &ExtensionList) -> Result<Vec<u8>, Refusal> {
        Ok(member.signature_key.to_vec())
    }

    fn valid_successor(
        &self,
        before: &SigningIdentity,
        after: &SigningIdentity,
        _: &ExtensionList,
    ) -> Result<bool, Refusal> {
        Ok(before == after)
    }

    fn supported_types(&self) -> Vec<CredentialType> {
        vec![CredentialType::BASIC]
    }
}
