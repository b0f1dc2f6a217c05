//! The app's calls. They are the courier's, with a message to a group shown as one message, and
//! with what groups say among themselves left out.

use reprise_courier::{
    Answer, AnswerError, File, LinkId, Message, MessageId, PeerId, Pending, Reservation, SendError,
    Stage, Status, Timestamp, store::Engine,
};

use super::Node;
use crate::{FULL, Named, Notice, Received, Settled, group::split_copy};

impl Node {
    /// Queues a message for a device or a group. It waits in the outbox until it can be sealed.
    ///
    /// To a group it is always ordered, acknowledged and of normal priority, and takes a place in
    /// the outbox for each member.
    pub fn send(
        &mut self,
        now: Timestamp,
        to: PeerId,
        message: Message,
    ) -> Result<MessageId, SendError> {
        self.tell_time(now);
        if to == self.address().peer() {
            return Err(SendError::UnknownRecipient);
        }
        if self.missing_for(to).is_some() {
            return Err(SendError::NotLoaded);
        }
        if self.state.groups.get(to).is_some() {
            return self.send_to_group(to, message);
        }
        if !self.state.peers.contains_key(&to) {
            return Err(SendError::UnknownRecipient);
        }
        self.enqueue(to, message.channel(None))
    }

    /// The one way into the outbox, so nothing is there that could leave unsealed.
    pub(crate) fn enqueue(&mut self, to: PeerId, message: Message) -> Result<MessageId, SendError> {
        self.state.to_tend.insert(to);
        self.courier.send(self.now, to, message.needs_sealing())
    }

    /// Sets aside room for one pinned message of up to `bytes`, evicting for it as a send would.
    pub fn reserve(&mut self, now: Timestamp, bytes: u64) -> Result<Reservation, SendError> {
        self.tell_time(now);
        self.courier.reserve(now, bytes)
    }

    /// Gives up room that was not used.
    pub fn release(&mut self, reservation: Reservation) {
        self.courier.release(reservation);
    }

    /// Gives a message up, for every member who does not have it. False if it has already settled.
    pub fn cancel(&mut self, id: MessageId) -> bool {
        match self.state.groups.sends.get(id) {
            Some(send) => send.copies.iter().filter(|&&copy| self.courier.cancel(copy)).count() > 0,
            None => id.channel().is_none() && self.courier.cancel(id),
        }
    }

    /// Where a message stands: to a group, where its first unsettled copy does. `None` once its
    /// terminal event is confirmed.
    pub fn status(&self, id: MessageId) -> Option<Status> {
        match self.state.groups.sends.get(id) {
            Some(send) => send.status(&self.courier),
            None => self.courier.status(id).filter(|_| id.channel().is_none()),
        }
    }

    /// What a message to a device carries, until it is settled.
    pub fn payload(&self, id: MessageId) -> Option<&[u8]> {
        self.courier.payload(id).filter(|_| id.channel().is_none())
    }

    /// Every message and file that is not settled.
    pub fn outbox(&self) -> impl Iterator<Item = Pending> {
        let to_groups = self
            .state
            .groups
            .sends
            .iter()
            .filter_map(|it| FULL.then(|| it.pending(&self.courier))?);
        self.courier.outbox().filter(|pending| pending.id.channel().is_none()).chain(to_groups)
    }

    /// The terminal events that are on disk and not confirmed, oldest first.
    pub fn settled(&self) -> impl Iterator<Item = Settled> {
        self.courier.settled().filter_map(|event| match event.id.channel() {
            None => {
                let reprise_courier::Settled { id, key, outcome, payload } = event.clone();
                Some(Settled { id, key, outcome, payload, members: [].into() })
            }
            Some(_) => self.state.groups.sends.led_by(event.id)?.settled(&self.courier),
        })
    }

    /// Deletes a terminal event that the app has dealt with. False if there is none.
    pub fn confirm_settled(&mut self, id: MessageId) -> bool {
        match id.channel() {
            None => self.courier.confirm_settled(id),
            Some(_) => FULL && self.confirm_group_send(id),
        }
    }

    /// The messages that are on disk and not confirmed: by priority, then in order.
    pub fn inbox(&self) -> impl Iterator<Item = Received> {
        self.courier.inbox().map(|message| {
            let (group, payload) = split_copy(message.id, &message.payload);
            Received { id: message.id, group, payload: payload.into(), file: message.file }
        })
    }

    /// The file and the note of a message in the [inbox](Self::inbox).
    pub fn file_of(&self, id: MessageId) -> Option<(File, &[u8])> {
        let message = self.courier.inbox().find(|message| message.id == id)?;
        Some((message.file?, &message.payload))
    }

    /// Deletes a message that the app has dealt with, and its file. False if it is not in the inbox.
    pub fn confirm(&mut self, id: MessageId) -> bool {
        self.courier.confirm(id)
    }

    /// Confirms a message, and tells its sender. An answer is in the envelope, and not under MLS.
    pub fn answer(&mut self, id: MessageId, answer: Answer) -> Result<(), AnswerError> {
        self.courier.answer(id, answer)
    }

    pub(super) fn announce_custody(&mut self, copy: MessageId, link: LinkId) {
        let id = match copy.channel() {
            None => Some(copy),
            Some(_) => self.state.groups.sends.with_copy(copy).map(|send| send.id),
        };
        if let (Some(id), Some(Status::Pending(pending))) = (id, self.courier.status(copy))
            && pending.stage == Stage::InCustody
        {
            self.notify(Notice::Held { id, link });
        }
    }
}
