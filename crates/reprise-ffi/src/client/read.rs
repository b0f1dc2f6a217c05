//! What has arrived, what has settled, and news.

use std::time::Duration;

use reprise_client::{Address, GroupId, MessageId};

use super::Client;
use crate::{error::Result, notice::Notice, outcome::Settled};

/// A message that has arrived. It waits on disk until it is confirmed.
#[derive(uniffi::Record)]
pub struct Received {
    /// The same every time that it is read.
    pub id: MessageId,
    /// The device that wrote it.
    pub sender: Address,
    /// The group that it was sent to, if it was.
    pub group: Option<GroupId>,
    /// What was sent or, with a file, the note about it.
    pub payload: Vec<u8>,
    /// The size of the file that came with it, if one did.
    pub file_size: Option<u64>,
}

/// What is waiting to be confirmed.
#[derive(uniffi::Record)]
pub struct Ready {
    /// Messages from others: by priority, then in order.
    pub received: Vec<Received>,
    /// The terminal events of our own, oldest first.
    pub settled: Vec<Settled>,
}

#[uniffi::export]
impl Client {
    /// The first message that is not confirmed, waiting up to `timeout` for one.
    pub fn receive(&self, timeout: Duration) -> Result<Option<Received>> {
        Ok(self.inner.receive(timeout)?.map(Into::into))
    }

    /// Copies a message's file to `path`, over whatever is there. Do it before confirming.
    pub fn save_file(&self, id: MessageId, path: String) -> Result<()> {
        Ok(self.inner.save_file(id, path)?)
    }

    /// Deletes a received message, and its file. Doing it twice is harmless.
    pub fn confirm(&self, id: MessageId) -> Result<()> {
        Ok(self.inner.confirm(id)?)
    }

    /// The oldest terminal event that is not confirmed, waiting up to `timeout` for one.
    pub fn settled(&self, timeout: Duration) -> Result<Option<Settled>> {
        Ok(self.inner.settled(timeout)?.map(Into::into))
    }

    /// Deletes a terminal event, and frees its message's key. Doing it twice is harmless.
    pub fn confirm_settled(&self, id: MessageId) -> Result<()> {
        Ok(self.inner.confirm_settled(id)?)
    }

    /// Up to `most` messages and as many terminal events, waiting up to `timeout` for either.
    #[uniffi::method(default(most = 100))]
    pub fn events(&self, timeout: Duration, most: u16) -> Result<Ready> {
        let ready = self.inner.wait(most.into(), timeout)?;
        Ok(Ready {
            received: ready.received.into_iter().map(Into::into).collect(),
            settled: ready.settled.into_iter().map(Into::into).collect(),
        })
    }

    /// Confirms all that `events` returned, with one write to the disk for each kind.
    pub fn confirm_events(&self, ready: Ready) -> Result<()> {
        self.inner.confirm_all(ready.received.iter().map(|message| message.id))?;
        Ok(self.inner.confirm_all_settled(ready.settled.iter().map(|event| event.id))?)
    }

    /// Takes the next notice, waiting up to `timeout` for one. An app need never call it.
    pub fn notice(&self, timeout: Duration) -> Result<Option<Notice>> {
        Ok(self.inner.notice(timeout)?.map(Into::into))
    }
}

impl From<reprise_client::Received> for Received {
    fn from(message: reprise_client::Received) -> Self {
        let reprise_client::Received { id, from, group, payload, file_size, .. } = message;
        Self { id, sender: from, group, payload, file_size }
    }
}
