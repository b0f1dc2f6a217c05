//! The outbox.

use super::Client;
use crate::{Error, Message, MessageId, Named, Pending, Reservation, Result, Status};

impl Client {
    /// Queues a message for a device or a group, and returns once it is on disk. It leaves only
    /// sealed, and will have exactly one [terminal event](Self::settled).
    ///
    /// After any error but [`Error::InDoubt`], it is not queued and will never go out.
    pub fn send(&self, to: impl Named, message: Message) -> Result<MessageId> {
        self.send_all(to, [message]).pop().unwrap_or(Err(Error::Closed))
    }

    /// Sends each in turn, with one write to the disk for all. Each has its own result.
    #[must_use = "any of them may have been refused"]
    pub fn send_all(
        &self,
        to: impl Named,
        messages: impl IntoIterator<Item = Message>,
    ) -> Vec<Result<MessageId>> {
        let (to, messages) = (to.peer(), Vec::from_iter(messages));
        let count = messages.len();
        let results = self.0.host.call(move |host, reply| host.send(to, messages, reply));
        results.unwrap_or_else(|error| vec![Err(error); count])
    }

    /// Sets aside room in the outbox for one message of up to `bytes`, to be sent with
    /// [`Message::into_room`]. It is room under the outbox's caps, not on the disk.
    pub fn reserve(&self, bytes: u64) -> Result<Reservation> {
        self.change(move |host| Ok(host.node.reserve(host.now(), bytes)?))
    }

    /// Gives up room that was not used.
    pub fn release(&self, reservation: Reservation) -> Result<()> {
        self.0.host.call(move |host, reply| {
            host.node.release(reservation);
            reply.send(Ok(()));
        })
    }

    /// Where a message stands. `None` once its terminal event is confirmed.
    pub fn status(&self, id: MessageId) -> Result<Option<Status>> {
        self.0.host.look(move |host| Ok(host.node.status(id)))
    }

    /// Every message and file that is not settled, by peer.
    pub fn outbox(&self) -> Result<Vec<Pending>> {
        self.0.host.look(|host| Ok(host.node.outbox().collect()))
    }

    /// Gives a message up, which is its terminal event. False if it has already settled.
    pub fn cancel(&self, id: MessageId) -> Result<bool> {
        self.change(move |host| Ok(host.node.cancel(id)))
    }
}
