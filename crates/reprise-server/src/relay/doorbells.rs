//! How a waiting connection hears that the database may have something new for it.
//!
//! A ring carries no news, and connections also look at every ping, so a missed one costs only
//! time. Passing rings between servers is all that it takes for several to share a database.

use std::collections::HashMap;

use parking_lot::Mutex;
use reprise_seal::Address;
use tokio::sync::watch;

#[derive(Default)]
pub(crate) struct Doorbells(Mutex<HashMap<Address, watch::Sender<()>>>);

impl Doorbells {
    /// Call it only after the commit.
    pub fn ring(&self, owner: &Address) {
        if let Some(bell) = self.0.lock().get(owner) {
            bell.send_replace(());
        }
    }

    pub fn listen(&self, owner: Address) -> Doorbell {
        Doorbell(self.0.lock().entry(owner).or_default().subscribe())
    }

    pub fn forget_the_unheard(&self) {
        self.0.lock().retain(|_, bell| !bell.is_closed());
    }
}

pub(crate) struct Doorbell(watch::Receiver<()>);

impl Doorbell {
    /// Resolves at once if it has rung since this last resolved.
    pub async fn rung(&mut self) {
        self.0.changed().await.expect("a bell is kept while anyone listens");
    }
}
