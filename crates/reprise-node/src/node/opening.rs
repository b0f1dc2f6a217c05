//! Opening the payloads that arrive, and what is said of those that do not open.

use alloc::vec::Vec;
use core::mem;

use reprise_courier::{Channel, LinkId, MessageId, Opening, PeerId, Unkept};
use reprise_seal::{Address, Heading, Refusal, Time};

use super::{Node, State};
use crate::{
    FULL, Named,
    group::Standing,
    records::Record,
    wire::{Sealed, decode},
};

/// Why a message was not opened, which decides what its sender is told.
enum Unopened {
    /// Nothing: it makes no sense.
    Senseless(Refusal),
    /// To seal it again.
    KeyGone(Refusal),
    /// To start another conversation, in place of the one with this id.
    Lost(Vec<u8>, Refusal),
    /// To wait until its group is known here as it is there.
    Early,
    /// That it is not in the group.
    Outsider,
}

impl Unopened {
    fn opening(&self) -> Opening {
        match self {
            Self::Senseless(_) | Self::Lost(..) => Opening::Ignore,
            Self::KeyGone(_) => Opening::KeyGone,
            Self::Early => Opening::Later,
            Self::Outsider => Opening::Reject(b"not a member of the group".into()),
        }
    }
}

impl From<Refusal> for Unopened {
    fn from(why: Refusal) -> Self {
        Self::Senseless(why)
    }
}

impl Node {
    pub(super) fn on_frame(&mut self, from: Address, link: LinkId, frame: &[u8]) -> Option<Unkept> {
        let (now, mut attempt) = (self.time(), None);
        let unsettled = self.unsettled_at_small(from.peer());
        let unkept = self.courier.handle_frame(self.now, link, frame, &mut |id, sealed| {
            let opened = match id.channel() {
                Some(Channel::Side) if !self.config.joins_groups => Err(Unopened::Outsider),
                _ => self.state.open(id, from, sealed, now),
            };
            match attempt.insert(opened) {
                Ok(payload) => Opening::Opened(mem::take(payload)),
                Err(unopened) => unopened.opening(),
            }
        });
        let answered = unsettled.saturating_sub(self.unsettled_at_small(from.peer()));
        if let Some(count) = self.unanswered_by(from.peer()) {
            *count = count.saturating_sub(answered);
        }
        match attempt {
            Some(Ok(_)) => self.renew_keys(from.peer()),
            Some(Err(Unopened::Senseless(why) | Unopened::KeyGone(why))) => self.refuse(from, why),
            Some(Err(Unopened::Lost(id, why))) => self.say_lost(from, link, &id, why),
            Some(Err(Unopened::Outsider)) => self.refuse(from, Refusal::NotAMember),
            Some(Err(Unopened::Early)) | None => {}
        }
        unkept
    }
}

impl State {
    /// What is stored of a message to a group starts with the group's id.
    fn open(
        &mut self,
        id: MessageId,
        from: Address,
        sealed: &[u8],
        now: Time,
    ) -> Result<Vec<u8>, Unopened> {
        let (group, payload) = match (decode(sealed)?, id.channel()) {
            (_, Some(_)) if !FULL => return Err(Unopened::Outsider),
            (Sealed::Pair(mls), None | Some(Channel::Control)) => {
                return self.open_in_conversation(from, mls, now);
            }
            (Sealed::PairForGroup { group, epoch, mls }, Some(Channel::Side)) => {
                self.check_member(group.peer(), epoch, from)?;
                (group.peer(), self.open_in_conversation(from, mls, now)?)
            }
            (Sealed::Group(mls), Some(Channel::Side)) => {
                let Heading { group, epoch } = Heading::of(mls)?;
                let group = PeerId::from_bytes(group.try_into().map_err(|_| Refusal::Malformed)?);
                self.check_member(group, epoch, from)?;
                (
                    group,
                    self.open_in_group((group, epoch), from, mls, now)
                        .map_err(Unopened::KeyGone)?,
                )
            }
            _ => return Err(Refusal::Malformed.into()),
        };
        Ok([&group.to_bytes()[..], &payload].concat())
    }

    fn open_in_conversation(
        &mut self,
        from: Address,
        mls: &[u8],
        now: Time,
    ) -> Result<Vec<u8>, Unopened> {
        let Heading { group: id, epoch } = Heading::of(mls)?;
        let unknown = || Unopened::Lost(id.clone(), Refusal::OutOfStep);
        let peer = self.peers.get_mut(&from.peer()).ok_or_else(unknown)?;
        let conversation = peer.conversation(&id).ok_or_else(unknown)?;
        self.changed.insert(Record::Peer(from.peer()));
        match conversation.open(from, mls, now) {
            Ok(payload) => {
                peer.on_reached(&id, epoch, now);
                Ok(payload)
            }
            Err(why @ Refusal::KeyGone) => Err(Unopened::KeyGone(why)),
            Err(why) => Err(Unopened::Lost(id, why)),
        }
    }

    fn check_member(&self, group: PeerId, epoch: u64, sender: Address) -> Result<(), Unopened> {
        match self.groups.standing(group, epoch, sender) {
            Standing::Member => Ok(()),
            Standing::NotKnownYet => Err(Unopened::Early),
            Standing::Outsider => Err(Unopened::Outsider),
        }
    }
}
