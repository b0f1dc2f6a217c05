//! The server's own keys. They are in the database, so every server on it is the same to a device.

mod queries;
mod rotation;
mod routes;
mod signer;

use reprise_receipt::SecretKey;
use reprise_seal::Identity;
use sha2::{Digest, Sha256};

pub use rotation::{ReceiptKey, ReceiptKeys};
pub(crate) use routes::routes;
pub(crate) use signer::Signer;
use signer::Signers;

use crate::{ServerError, config::Millis, store::Store};

const RECEIPTS: &str = "receipts";
const COURIER: &str = "courier";
const INTEGRITY: &str = "integrity";

#[derive(Debug, Clone, Copy)]
pub(crate) struct KeyId(pub i64);

pub(crate) struct Keys {
    /// What devices seal runs to.
    pub identity: Identity,
    pub receipts: Signers,
    /// For stamps, and the hashes of addresses.
    pub integrity: reprise_integrity::Key,
}

impl Keys {
    /// The newest of each purpose, made now if the database has none.
    pub async fn load(store: &Store, now: Millis) -> Result<Self, ServerError> {
        let (mut for_receipts, mut for_courier) = ([0; 32], [0; 32]);
        getrandom::fill(&mut for_receipts)?;
        getrandom::fill(&mut for_courier)?;
        let public_key = SecretKey::from_secret(&for_receipts)?.public();
        let address = Identity::from_secret(for_courier).address();

        let stored = store.write(move |sql| {
            queries::insert_first(sql, RECEIPTS, public_key.0, for_receipts, now)?;
            queries::insert_first(sql, COURIER, address.to_bytes(), for_courier, now)?;
            queries::newest_secret(sql, COURIER)
        });
        let (_, for_courier) = stored.await?;
        Ok(Self {
            identity: Identity::from_secret(for_courier),
            receipts: Signers::default(),
            integrity: reprise_integrity::Key::new(&symmetric(store, INTEGRITY, now).await?),
        })
    }
}

/// It has no public half, so it is known by its digest.
async fn symmetric(
    store: &Store,
    purpose: &'static str,
    now: Millis,
) -> Result<[u8; 32], ServerError> {
    let mut secret = [0; 32];
    getrandom::fill(&mut secret)?;
    let stored = store.write(move |sql| {
        queries::insert_first(sql, purpose, Sha256::digest(secret).into(), secret, now)?;
        queries::newest_secret(sql, purpose)
    });
    Ok(stored.await?.1)
}
