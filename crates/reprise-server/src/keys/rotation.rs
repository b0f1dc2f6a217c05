use jiff::Timestamp;
use reprise_receipt::{PublicKey, SecretKey};

use super::{RECEIPTS, queries};
use crate::{
    Clock, Config, Reason, ServerError, StoreError,
    admin::{Action, Occasion},
    config::instant,
    store::Store,
};

/// The operator's view of the keys that sign receipts. It works beside running servers.
pub struct ReceiptKeys {
    store: Store,
    clock: Clock,
}

/// A key that signs receipts, or once did.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ReceiptKey {
    /// The `kid` in its receipts.
    pub id: String,
    /// When it was made.
    pub created_at: Timestamp,
    /// Whether the database has its secret, as it has only of the newest.
    pub signs: bool,
}

impl ReceiptKeys {
    /// Opens the database that a server with this configuration uses, which must exist.
    pub fn open(config: &Config) -> Result<Self, StoreError> {
        Ok(Self { store: Store::open_existing(&config.database)?, clock: config.clock.clone() })
    }

    /// Newest first.
    pub async fn list(&self) -> Result<Vec<ReceiptKey>, StoreError> {
        let query = "SELECT public_key, created_at, secret IS NOT NULL FROM server_keys
                     WHERE purpose = $1 ORDER BY generation DESC";
        let keys = self.store.scan(|sql| {
            sql.all(query, &[&RECEIPTS], |row| {
                let (id, created_at) = (PublicKey(row.take()?).id(), instant(row.take()?));
                Ok(ReceiptKey { id, created_at, signs: row.take()? })
            })
        });
        keys.await
    }

    /// Makes a new key and returns its id. The older ones lose their secrets, and stay published.
    pub async fn rotate(&self, reason: Reason) -> Result<String, ServerError> {
        let mut secret = [0; 32];
        getrandom::fill(&mut secret)?;
        let public_key = SecretKey::from_secret(&secret)?.public();
        let occasion = Occasion::on_command_line(&self.clock).because(reason);
        let rotated = self.store.write(move |sql| {
            queries::replace(sql, RECEIPTS, public_key.0, secret, occasion.at)?;
            occasion.log(sql, Action::NewReceiptKey { key: public_key.id() })
        });
        rotated.await?;
        Ok(public_key.id())
    }
}
