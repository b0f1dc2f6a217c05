//! How a waiting task hears that the database may have something new for it.
//!
//! A ring carries no news, and whoever waits also looks on a timer, so a missed one costs only time.

use std::collections::HashMap;

use parking_lot::Mutex;
use tokio::sync::{broadcast, watch};

/// Rings that wait to be passed to other servers. Past this many, the oldest are dropped.
const MAX_UNPASSED: usize = 4_096;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Bell {
    /// Any commit rings it.
    Commit,
    /// Something waits for the device with this address.
    Mail([u8; 32]),
}

pub(crate) struct Doorbells {
    listeners: Mutex<HashMap<Bell, watch::Sender<()>>>,
    outgoing: broadcast::Sender<Bell>,
}

impl Doorbells {
    pub(super) fn new() -> Self {
        Self { listeners: Mutex::default(), outgoing: broadcast::Sender::new(MAX_UNPASSED) }
    }

    /// Rings on every server. Call it only after the commit.
    pub fn ring(&self, bell: Bell) {
        self.ring_here(bell);
        let _ = self.outgoing.send(bell);
    }

    pub fn listen(&self, bell: Bell) -> Doorbell {
        Doorbell(self.listeners.lock().entry(bell).or_default().subscribe())
    }

    pub fn forget_the_unheard(&self) {
        self.listeners.lock().retain(|_, bell| !bell.is_closed());
    }

    pub(super) fn ring_here(&self, bell: Bell) {
        if let Some(listeners) = self.listeners.lock().get(&bell) {
            listeners.send_replace(());
        }
    }

    pub(super) fn ring_all_here(&self) {
        self.listeners.lock().values().for_each(|listeners| listeners.send_replace(()));
    }

    /// This server's rings from now on.
    pub(super) fn outgoing(&self) -> broadcast::Receiver<Bell> {
        self.outgoing.subscribe()
    }
}

pub(crate) struct Doorbell(watch::Receiver<()>);

impl Doorbell {
    /// Resolves at once if it has rung since this last resolved.
    pub async fn rung(&mut self) {
        self.0.changed().await.expect("a bell is kept while anyone listens");
    }
}
