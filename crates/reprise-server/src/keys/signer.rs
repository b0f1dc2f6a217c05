use std::sync::Arc;

use parking_lot::Mutex;
use reprise_receipt::SecretKey;

use super::{KeyId, RECEIPTS, queries};
use crate::{
    config::Millis,
    recent::Recent,
    store::{Store, StoreError, StoreResult},
};

pub(crate) struct Signer {
    pub id: KeyId,
    pub key: SecretKey,
}

/// Follows the newest key for receipts. What an older one signs meanwhile is as good.
#[derive(Default)]
pub(crate) struct Signers(Mutex<Option<Recent<Arc<Signer>>>>);

impl Signers {
    /// It may block on the database.
    pub fn newest(&self, store: &Store, now: Millis) -> StoreResult<Arc<Signer>> {
        let known = self.0.lock().clone();
        if let Some(signer) = known.and_then(|known| known.at(now)) {
            return Ok(signer);
        }
        let (id, secret) = store.read_blocking(|sql| queries::newest_secret(sql, RECEIPTS))?;
        let key = SecretKey::from_secret(&secret).map_err(StoreError::new)?;
        let signer = Arc::new(Signer { id, key });
        *self.0.lock() = Some(Recent { value: signer.clone(), read_at: now });
        Ok(signer)
    }
}
