//! Links that the app implements, and the handle of those that the client keeps up.

use std::{
    sync::Arc,
    thread::{self, JoinHandle},
    time::Duration,
};

use reprise_client::{Error, link};

use crate::error::{RepriseError, Result};

/// The sending half of a link that the app implements, such as one over Bluetooth.
#[uniffi::export(with_foreign)]
pub trait Transport: Send + Sync {
    /// Carries one packet, no larger than the MTU, or loses it. It is called on a thread of the
    /// link's own, and may block while the way is busy. Any error detaches the link.
    fn send(&self, packet: Vec<u8>) -> std::result::Result<(), TransportError>;
}

/// What a transport throws.
#[derive(Debug, thiserror::Error, uniffi::Error)]
pub enum TransportError {
    /// The way to the peer is gone.
    #[error("the link is down")]
    Down,
}

impl From<uniffi::UnexpectedUniFFICallbackError> for TransportError {
    fn from(_: uniffi::UnexpectedUniFFICallbackError) -> Self {
        Self::Down
    }
}

/// The receiving half of a link that the app implements. Dropping it leaves the link up.
#[derive(uniffi::Object)]
pub struct Link(pub(crate) link::Link);

#[uniffi::export]
impl Link {
    /// Hands over packets that have arrived. It waits while the client is behind with earlier ones.
    pub fn deliver(&self, packets: Vec<Vec<u8>>) -> Result<()> {
        self.0.deliver(packets).map_err(|closed| RepriseError::Closed(closed.to_string()))
    }

    /// Takes the link down. What was in flight on it goes by another.
    pub fn detach(&self) {
        self.0.close();
    }
}

/// The thread that gives a link's packets to its transport, until the link is down.
pub(crate) struct Pump(JoinHandle<()>);

impl Pump {
    pub fn start(link: link::Link, transport: Arc<dyn Transport>) -> Result<Self> {
        let pump = move || {
            while let Ok(packets) = link.take(Duration::MAX) {
                for packet in packets {
                    if link.is_closed() || transport.send(packet).is_err() {
                        return link.close();
                    }
                }
            }
        };
        let started = thread::Builder::new().name("reprise-transport".into()).spawn(pump);
        let failed = |cause| Error::Io { action: "start a thread".into(), cause: Arc::new(cause) };
        Ok(Self(started.map_err(failed)?))
    }

    pub fn is_running(&self) -> bool {
        !self.0.is_finished()
    }

    pub fn join(self) {
        // A transport may be what shuts the client down.
        if self.0.thread().id() != thread::current().id() {
            self.0.join().ok();
        }
    }
}

/// Keeps links up until it is stopped or its client is shut down. Dropping it does neither.
#[derive(uniffi::Object)]
pub struct Task(pub(crate) link::Task);

#[uniffi::export]
impl Task {
    /// Takes its links down, and waits for that.
    pub fn stop(&self) {
        self.0.stop();
    }
}
