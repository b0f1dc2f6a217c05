//! The server's own keys. They are in the database, so every server on it is the same to a device.

mod queries;
mod routes;

use reprise_receipt::SecretKey;
use reprise_seal::Identity;

pub(crate) use routes::routes;

use crate::{ServerError, config::Millis, store::Store};

const RECEIPTS: &str = "receipts";
const COURIER: &str = "courier";

#[derive(Debug, Clone, Copy)]
pub(crate) struct KeyId(pub i64);

pub(crate) struct Keys {
    /// What devices seal runs to.
    pub identity: Identity,
    pub receipt_key: SecretKey,
    pub receipt_key_id: KeyId,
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
            Ok((queries::newest_secret(sql, RECEIPTS)?, queries::newest_secret(sql, COURIER)?))
        });
        let ((receipt_key_id, for_receipts), (_, for_courier)) = stored.await?;
        Ok(Self {
            identity: Identity::from_secret(for_courier),
            receipt_key: SecretKey::from_secret(&for_receipts)?,
            receipt_key_id,
        })
    }
}
