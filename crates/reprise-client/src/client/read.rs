//! What has arrived and what has settled. Each is read, dealt with, and only then confirmed; until
//! it is, every read returns it again, also after a restart.

use std::{sync::Arc, time::Duration};

use super::Client;
use crate::{
    Answer, Error, MessageId, Received, Result, Settled,
    host::{Host, Tray, Wanted},
};

/// What is waiting to be confirmed.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ready {
    /// Messages from others: by priority, then in order.
    pub received: Vec<Received>,
    /// The terminal events of our own, oldest first.
    pub settled: Vec<Settled>,
}

impl Ready {
    /// Whether the wait ended with nothing.
    pub fn is_empty(&self) -> bool {
        self.received.is_empty() && self.settled.is_empty()
    }
}

impl Client {
    /// The first message that is not [confirmed](Self::confirm), waiting up to `timeout` for one.
    pub fn receive(&self, timeout: Duration) -> Result<Option<Received>> {
        Ok(self.receive_many(1, timeout)?.pop())
    }

    /// The first `most`, or as many as there are once there is one.
    pub fn receive_many(&self, most: usize, timeout: Duration) -> Result<Vec<Received>> {
        Ok(self.read(most, 0, timeout)?.received)
    }

    /// The oldest terminal event that is not [confirmed](Self::confirm_settled), waiting up to
    /// `timeout` for one.
    pub fn settled(&self, timeout: Duration) -> Result<Option<Settled>> {
        Ok(self.settled_many(1, timeout)?.pop())
    }

    /// The oldest `most`, or as many as there are once there is one.
    pub fn settled_many(&self, most: usize, timeout: Duration) -> Result<Vec<Settled>> {
        Ok(self.read(0, most, timeout)?.settled)
    }

    /// Up to `most` of each kind, waiting up to `timeout` for either.
    pub fn wait(&self, most: usize, timeout: Duration) -> Result<Ready> {
        self.read(most, most, timeout)
    }

    /// Deletes a received message, and its file. Doing it twice is harmless.
    pub fn confirm(&self, id: MessageId) -> Result<()> {
        self.confirm_all([id])
    }

    /// Confirms received messages, with one write to the disk for all.
    pub fn confirm_all(&self, ids: impl IntoIterator<Item = MessageId>) -> Result<()> {
        self.confirm_ids(ids.into_iter().collect(), Vec::new())
    }

    /// Deletes a terminal event, and frees its message's key. Doing it twice is harmless.
    pub fn confirm_settled(&self, id: MessageId) -> Result<()> {
        self.confirm_all_settled([id])
    }

    /// Confirms terminal events, with one write to the disk for all.
    pub fn confirm_all_settled(&self, ids: impl IntoIterator<Item = MessageId>) -> Result<()> {
        self.confirm_ids(Vec::new(), ids.into_iter().collect())
    }

    /// Confirms all that a [`wait`](Self::wait) returned, with one write to the disk.
    pub fn confirm_ready(&self, ready: &Ready) -> Result<()> {
        let received = ready.received.iter().map(|message| message.id).collect();
        self.confirm_ids(received, ready.settled.iter().map(|event| event.id).collect())
    }

    /// Confirms a received message, and tells its sender, which waits for that under
    /// [`Acknowledge::WhenAnswered`](crate::Acknowledge::WhenAnswered).
    pub fn answer(&self, id: MessageId, answer: Answer) -> Result<()> {
        self.change(move |host| Ok(host.node.answer(id, answer)?))
    }

    fn read(&self, received: usize, settled: usize, timeout: Duration) -> Result<Ready> {
        self.0.host.read(Wanted { tray: Tray::APP, received, settled }, timeout)
    }

    fn confirm_ids(&self, received: Vec<MessageId>, settled: Vec<MessageId>) -> Result<()> {
        let ids = Arc::new((received, settled));
        let confirm = move |host: &mut Host| {
            for &id in &ids.0 {
                host.node.confirm(id);
            }
            for &id in &ids.1 {
                host.node.confirm_settled(id);
            }
            Ok(())
        };
        match self.change(confirm.clone()) {
            // It may have shared its commit with something that did not fit. The next it will not.
            Err(Error::Store(_)) => self.change(confirm),
            confirmed => confirmed,
        }
    }
}
