//! The outbox.

use reprise_client::{Address, MessageId, Recipient};

use super::Client;
use crate::{
    error::Result,
    options::SendOptions,
    outcome::{Pending, Status},
};

#[uniffi::export]
impl Client {
    /// Queues a message for a device or a group, and returns once it is on disk. It will have
    /// exactly one terminal event.
    #[uniffi::method(default(options))]
    pub fn send(&self, to: Recipient, payload: Vec<u8>, options: SendOptions) -> Result<MessageId> {
        Ok(self.inner.send(to, options.message(payload))?)
    }

    /// Copies a file into the store and queues it, with `note` as what the receiver reads about it.
    #[uniffi::method(default(options))]
    pub fn send_file(
        &self,
        to: Address,
        path: String,
        note: Vec<u8>,
        options: SendOptions,
    ) -> Result<MessageId> {
        Ok(self.inner.send_file(to, path, options.message(note))?)
    }

    /// Where a message stands. Nothing, once its terminal event is confirmed.
    pub fn status(&self, id: MessageId) -> Result<Option<Status>> {
        Ok(self.inner.status(id)?.map(Into::into))
    }

    /// Every message and file that is not settled.
    pub fn outbox(&self) -> Result<Vec<Pending>> {
        Ok(self.inner.outbox()?.into_iter().map(Into::into).collect())
    }

    /// Gives a message up, which is its terminal event. False if it has already settled.
    pub fn cancel(&self, id: MessageId) -> Result<bool> {
        Ok(self.inner.cancel(id)?)
    }
}
