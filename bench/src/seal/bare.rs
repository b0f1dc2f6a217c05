//! The baselines: a group of two that encrypts and decrypts, and stores and acknowledges nothing.

use anyhow::{Context, Result, anyhow, bail, ensure};
use chacha20::ChaCha20Rng;
use mls_rs::{
    CipherSuite, CipherSuiteProvider, Client, CryptoProvider, ExtensionList, MlsMessage,
    client_builder::MlsConfig,
    error::MlsError,
    group::ReceivedMessage,
    identity::{
        SigningIdentity,
        basic::{BasicCredential, BasicIdentityProvider},
    },
    time::MlsTime,
};
use mls_rs_crypto_rustcrypto::RustCryptoProvider;
use reprise_seal::{Device, Group, Identity, Keyring, Time, rand_core::SeedableRng};

use super::{PAYLOAD, START};

const SUITE: CipherSuite = CipherSuite::CURVE25519_AES128;
const NOW: Time = Time(START.0 / 1_000);

/// mls-rs with its own RustCrypto provider. Each call takes one message from end to end.
pub fn library() -> Result<impl FnMut() -> Result<()>> {
    let (alice, bob) = (client("alice")?, client("bob")?);
    let (none, now) = (ExtensionList::new, MlsTime::from(NOW.0));
    let pair = || -> Result<_, MlsError> {
        let mut sender = alice.create_group(none(), none(), Some(now))?;
        let package = bob.generate_key_package_message(none(), none(), Some(now))?;
        let made = sender.commit_builder().commit_time(now).add_member(package)?.build()?;
        sender.apply_pending_commit()?;
        Ok((sender, bob.join_group(None, &made.welcome_messages[0], Some(now))?.0))
    };
    let (mut sender, mut receiver) = pair().map_err(describe)?;
    Ok(move || {
        let mut pass = || {
            let sealed = sender.encrypt_application_message(&PAYLOAD, Vec::new())?.to_bytes()?;
            receiver.process_incoming_message(MlsMessage::from_bytes(&sealed)?)
        };
        match pass().map_err(describe)? {
            ReceivedMessage::ApplicationMessage(opened) if opened.data() == PAYLOAD => Ok(()),
            other => bail!("it opened as {other:?}"),
        }
    })
}

/// The same library with the provider that a node uses, which is the faster.
pub fn own() -> Result<impl FnMut() -> Result<()>> {
    let device = |n| Device::new(Identity::from_secret([n; 32]), ChaCha20Rng::from_seed([!n; 32]));
    let (alice, bob, mut keyring) = (device(1), device(2), Keyring::default());
    let mut sender = Group::create(&alice, b"8 bytes!", NOW)?;
    let welcome = sender.commit(NOW, &[keyring.one_time(&bob, NOW)?], &[])?.welcome;
    let (mut receiver, from) =
        Group::join(&bob, &mut keyring, &welcome.context("no Welcome")?, NOW)?;
    Ok(move || {
        ensure!(receiver.open(from, &sender.seal(&PAYLOAD)?, NOW)? == PAYLOAD);
        Ok(())
    })
}

fn client(name: &str) -> Result<Client<impl MlsConfig + use<>>> {
    let provider = RustCryptoProvider::default();
    let suite = provider.cipher_suite_provider(SUITE).context("the provider lacks the suite")?;
    let (secret, public) = suite.signature_key_generate().map_err(describe)?;
    let identity =
        SigningIdentity::new(BasicCredential::new(name.into()).into_credential(), public);
    Ok(Client::builder()
        .crypto_provider(provider)
        .identity_provider(BasicIdentityProvider)
        .signing_identity(identity, secret, SUITE)
        .build())
}

/// Without `std`, the library's errors are not `Error`s.
fn describe(error: impl std::fmt::Debug) -> anyhow::Error {
    anyhow!("{error:?}")
}
