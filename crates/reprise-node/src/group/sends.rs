//! A message to a group is sealed once, and is then one message to each member, with an ACK that
//! only that member can make. Its terminal event is theirs, read together.

use alloc::{string::String, vec::Vec};

use reprise_courier::{
    Channel, Courier, Message, MessageId, Outcome, PeerId, Pending, SendError, Status,
    collections::Map,
};
use reprise_seal::GroupId;
use serde::{Deserialize, Serialize};

use super::Groups;
use crate::{
    FULL, Named, Node, Settled,
    name::address_of,
    records::{Prefix, Record, number_of},
    wire::{Sealed, encode},
};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct GroupSend {
    /// The first copy's number, with the group as its peer.
    pub id: MessageId,
    key: Option<String>,
    pub copies: Vec<MessageId>,
}

#[derive(Debug, Default)]
pub(crate) struct Sends {
    all: Map<Prefix, GroupSend>,
    by_copy: Map<MessageId, Prefix>,
}

/// In the outbox and the inbox, a copy's payload starts with its group's id.
pub(crate) fn split_copy(id: MessageId, payload: &[u8]) -> (Option<GroupId>, &[u8]) {
    match payload.split_first_chunk().filter(|_| FULL && id.channel() == Some(Channel::Side)) {
        Some((group, rest)) => (GroupId::from_bytes(*group).ok(), rest),
        None => (None, payload),
    }
}

impl Sends {
    pub fn insert(&mut self, send: GroupSend) {
        self.by_copy.extend(send.copies.iter().map(|&copy| (copy, number_of(send.id))));
        self.all.insert(number_of(send.id), send);
    }

    pub fn iter(&self) -> impl Iterator<Item = &GroupSend> {
        self.all.values()
    }

    pub fn stored_as(&self, number: Prefix) -> Option<&GroupSend> {
        FULL.then(|| self.all.get(&number))?
    }

    pub fn get(&self, id: MessageId) -> Option<&GroupSend> {
        self.stored_as(number_of(id)).filter(|send| send.id == id)
    }

    pub fn with_copy(&self, copy: MessageId) -> Option<&GroupSend> {
        FULL.then(|| self.stored_as(*self.by_copy.get(&copy)?))?
    }

    /// So that a send is listed once, however many copies it has.
    pub fn led_by(&self, copy: MessageId) -> Option<&GroupSend> {
        self.with_copy(copy).filter(|send| send.copies.first() == Some(&copy))
    }
}

impl GroupSend {
    pub fn pending(&self, courier: &Courier) -> Option<Pending> {
        self.unsettled(courier).next().map(|first| Pending { id: self.id, ..first })
    }

    pub fn unsettled(&self, courier: &Courier) -> impl Iterator<Item = Pending> {
        self.copies.iter().filter_map(|&copy| match courier.status(copy)? {
            Status::Pending(pending) => Some(pending),
            Status::Settled(_) => None,
        })
    }

    pub fn status(&self, courier: &Courier) -> Option<Status> {
        self.pending(courier).map(Status::Pending).or_else(|| {
            let outcomes = self.copies.iter().filter_map(|&copy| match courier.status(copy)? {
                Status::Settled(outcome) => Some(outcome),
                Status::Pending(_) => None,
            });
            Some(Status::Settled(overall(outcomes)))
        })
    }

    pub fn settled(&self, courier: &Courier) -> Option<Settled> {
        let ending = |&copy: &MessageId| {
            let outcome = courier.event(copy)?.outcome.clone();
            Some((address_of(copy.peer())?, outcome))
        };
        let members: Vec<_> = self.copies.iter().map(ending).collect::<Option<_>>()?;
        let outcome = overall(members.iter().map(|(_, outcome)| outcome.clone()));
        Some(Settled { id: self.id, key: self.key.clone(), outcome, payload: Vec::new(), members })
    }
}

fn overall(mut outcomes: impl Iterator<Item = Outcome>) -> Outcome {
    let first_failure = outcomes.find(|outcome| !outcome.is_delivered());
    first_failure.unwrap_or(Outcome::Delivered { answer: Vec::new() })
}

impl Node {
    pub(crate) fn send_to_group(
        &mut self,
        to: PeerId,
        mut message: Message,
    ) -> Result<MessageId, SendError> {
        let group = self.state.groups.get(to).filter(|group| !group.is_leaving());
        let recipients: Vec<_> = group.ok_or(SendError::UnknownRecipient)?.recipients().collect();
        let (key, reservation) = message.take_unique();
        if key.as_ref().is_some_and(|key| key.len() > Message::MAX_KEY_BYTES) {
            return Err(SendError::KeyTooLong);
        }
        if message.file().is_some() {
            return Err(SendError::FileToGroup);
        }
        reservation.into_iter().for_each(|room| self.courier.release(room));
        let mut sends = self.state.groups.sends.iter().filter(|_| key.is_some());
        if let Some(first) = sends.find(|send| (send.id.peer(), &send.key) == (to, &key)) {
            return Ok(first.id);
        }
        drop(sends);

        let copy = message.clone().prefixed(&to.to_bytes()).channel(Some(Channel::Side));
        let copies = self.enqueue_all(recipients.iter().map(|member| member.peer()), &copy)?;
        let id = copies.first().ok_or(SendError::NobodyElse)?.at_other_end(to);
        self.seal_for_members(to, message.payload(), &copies);
        self.state.groups.sends.insert(GroupSend { id, key, copies });
        self.state.changed.insert(Record::GroupSend(number_of(id)));
        Ok(id)
    }

    /// All or none.
    fn enqueue_all(
        &mut self,
        to: impl Iterator<Item = PeerId>,
        copy: &Message,
    ) -> Result<Vec<MessageId>, SendError> {
        let mut copies = Vec::new();
        for member in to {
            match self.enqueue(member, copy.clone()) {
                Ok(id) => copies.push(id),
                Err(error) => {
                    copies.into_iter().for_each(|id| self.abandon(id));
                    return Err(error);
                }
            }
        }
        Ok(copies)
    }

    pub(super) fn abandon(&mut self, id: MessageId) {
        self.courier.cancel(id);
        self.state.groups.hidden.insert(id);
    }

    /// The copies of those who have not joined yet are left to be sealed in conversations.
    fn seal_for_members(&mut self, to: PeerId, payload: &[u8], copies: &[MessageId]) -> Option<()> {
        let group = self.state.group_mut(to)?;
        group.state.has_traffic = true;
        let sealed = encode(&Sealed::Group(&group.mls.seal(payload).ok()?));
        self.sealed += 1;
        let is_member = |copy: &&MessageId| group.members.iter().any(|it| it.peer() == copy.peer());
        for &copy in copies.iter().filter(is_member) {
            self.courier.seal(copy, sealed.clone()).ok();
        }
        Some(())
    }

    pub(crate) fn confirm_group_send(&mut self, id: MessageId) -> bool {
        let Groups { sends, all, .. } = &mut self.state.groups;
        let Some(event) = sends.get(id).and_then(|send| send.settled(&self.courier)) else {
            return false;
        };
        for copy in sends.all.remove(&number_of(id)).into_iter().flat_map(|send| send.copies) {
            sends.by_copy.remove(&copy);
            self.courier.confirm_settled(copy);
        }
        let was_rejected =
            event.members.iter().any(|(_, it)| matches!(it, Outcome::Rejected { .. }));
        all.entry(id.peer()).and_modify(|group| group.in_doubt |= was_rejected);
        self.state.changed.insert(Record::GroupSend(number_of(id)));
        true
    }

    /// A device that is not in the group would put its copy off until it expired.
    pub(super) fn cancel_copies_to_outsiders(&mut self, id: PeerId) {
        let groups = &self.state.groups;
        let inside: Vec<_> =
            groups.get(id).iter().flat_map(|it| it.recipients()).map(Named::peer).collect();
        let copies =
            groups.sends.iter().filter(|send| send.id.peer() == id).flat_map(|it| &it.copies);
        for &copy in copies.filter(|copy| !inside.contains(&copy.peer())) {
            self.courier.cancel(copy);
        }
    }
}
