use alloc::{string::String, vec::Vec};
use core::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{BlobId, Channel, Priority, id::Lane};

/// Something to send. By default it is ordered, acknowledged and of normal priority.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Message {
    pub(crate) payload: Vec<u8>,
    pub(crate) file: Option<File>,
    pub(crate) key: Option<String>,
    pub(crate) lifetime: Option<Duration>,
    pub(crate) reservation: Option<Reservation>,
    pub(crate) pinned: bool,
    pub(crate) no_ack: bool,
    pub(crate) needs_sealing: bool,
    pub(crate) calling: Calling,
    pub(crate) returned: bool,
    priority: Priority,
    unordered: bool,
    channel: Option<Channel>,
}

impl Message {
    /// Room for a UUID, a hash or a path.
    pub const MAX_KEY_BYTES: usize = 256;

    /// A message that carries `payload`.
    pub fn new(payload: impl Into<Vec<u8>>) -> Self {
        Self { payload: payload.into(), ..Self::default() }
    }

    /// Sets what it goes before, and which messages it is in order with.
    pub fn priority(self, priority: Priority) -> Self {
        Self { priority, ..self }
    }

    /// Lets it pass the messages sent before it, and them pass it.
    pub fn unordered(self) -> Self {
        Self { unordered: true, ..self }
    }

    /// Sends it once, unordered, and settles it as [`Sent`](crate::Outcome::Sent).
    pub fn without_ack(self) -> Self {
        Self { no_ack: true, unordered: true, ..self }
    }

    /// Spares it from eviction and from the limit on attempts. It still has a lifetime.
    pub fn pinned(self) -> Self {
        Self { pinned: true, ..self }
    }

    /// Pins it, in room that was reserved for it.
    pub fn into_room(self, reservation: Reservation) -> Self {
        Self { reservation: Some(reservation), ..self.pinned() }
    }

    /// Sets how long it lives, from the send.
    pub fn lifetime(self, lifetime: Duration) -> Self {
        Self { lifetime: Some(lifetime), ..self }
    }

    /// Makes sending it again harmless: until its terminal event is confirmed, a send to the same
    /// peer with the same key returns the first id. The event carries the key.
    pub fn key(self, key: impl Into<String>) -> Self {
        Self { key: Some(key.into()), ..self }
    }

    /// Puts its payload in its terminal event, so that the app need keep no copy.
    pub fn returned(self) -> Self {
        Self { returned: true, ..self }
    }

    /// Lets it also go by a [call](crate::Output::Call), which is in no order and is not sealed:
    /// the host must protect it. The peer may get it both ways, and must know it for the same.
    /// If the peer turns it away on a link, it is left to calls and does not settle.
    pub fn callable(self) -> Self {
        Self { calling: Calling::BesideLinks, ..self }
    }

    /// Makes it [callable](Self::callable), and keeps it from every link.
    pub fn only_by_call(self) -> Self {
        Self { calling: Calling::Only, ..self }
    }

    /// Attaches a file that is already in the store, and makes the payload a note about it. Files
    /// are always acknowledged, are in no order, and go after every message.
    pub fn with_file(self, file: File) -> Self {
        Self { file: Some(file), ..self }
    }

    /// Keeps it from every link until [`Courier::seal`](crate::Courier::seal) gives the bytes that
    /// go out in its payload's place.
    pub fn needs_sealing(self) -> Self {
        Self { needs_sealing: true, ..self }
    }

    /// Sends it acknowledged and in a channel's order, whatever its priority. Not for a file.
    pub fn channel(self, channel: Option<Channel>) -> Self {
        Self { channel, no_ack: self.no_ack && channel.is_none(), ..self }
    }

    /// Puts `prefix` before its payload.
    pub fn prefixed(self, prefix: &[u8]) -> Self {
        Self { payload: [prefix, &self.payload].concat(), ..self }
    }

    /// What it carries.
    pub fn payload(&self) -> &[u8] {
        &self.payload
    }

    /// The file that it carries.
    pub fn file(&self) -> Option<File> {
        self.file
    }

    /// Takes away what only one of several copies could have: its key and its reservation.
    pub fn take_unique(&mut self) -> (Option<String>, Option<Reservation>) {
        (self.key.take(), self.reservation.take())
    }

    pub(crate) fn lane(&self) -> Lane {
        match (self.file, self.channel) {
            (Some(_), _) => Lane::MEDIA,
            (None, Some(Channel::Control)) => Lane::CONTROL,
            (None, Some(Channel::Side)) => Lane::SIDE,
            (None, None) => Lane::new(self.priority, !self.unordered),
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Calling {
    #[default]
    Never,
    BesideLinks,
    Only,
}

/// A file in the host's store. The engine deletes it when it has no more use for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct File {
    pub blob: BlobId,
    pub size: u64,
    pub sha256: [u8; 32],
}

/// Room in the outbox for one pinned message. It lasts until it is used or released, or the
/// courier stops.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reservation(pub(crate) u64);

/// Why a message was not queued. It will never go out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum SendError {
    #[error("it has {bytes} bytes, and the limit is {limit}")]
    TooLarge { bytes: u64, limit: u64 },
    #[error("its key is longer than {} bytes", Message::MAX_KEY_BYTES)]
    KeyTooLong,
    #[error("the outbox is full")]
    OutboxFull,
    #[error("too many terminal events are waiting to be confirmed")]
    TooManyEvents,
    #[error("its reservation was used or released")]
    NotReserved,
    #[error("the host has not loaded the peer's records")]
    NotLoaded,
    #[error("the recipient is neither another device's address nor a group that this one is in")]
    UnknownRecipient,
    #[error("the group has no other member")]
    NobodyElse,
    #[error("a file goes to one device, not to a group")]
    FileToGroup,
}
