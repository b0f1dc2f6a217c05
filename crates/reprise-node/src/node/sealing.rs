//! Sealing the payloads that wait in the outbox, and opening those that arrive.

use alloc::vec::Vec;
use core::mem;

use reprise_courier::{Channel, LinkId, MessageId, Opening, PeerId};
use reprise_seal::{Address, Heading, Refusal, Time};

use super::{Node, State};
use crate::{
    FULL, Named,
    group::{Standing, split_copy},
    peer::Conversation,
    records::Record,
    timers::Timer,
    wire::{Sealed, decode, encode},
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
    pub(super) fn seal_for(&mut self, peer: PeerId) {
        // A guest repeats its request even when it has nothing left to seal.
        if self.state.peers.get(&peer).is_some_and(|it| it.request.is_some()) {
            self.seek_invitation(peer);
        }
        if self.courier.unsealed(peer).next().is_some() && self.may_run_ahead(peer) {
            self.retire_if_far_ahead(peer);
            self.renew_keys(peer);
            if !self.is_guest() {
                self.start_conversation(peer);
            }
            while self.has_room_to_seal(peer)
                && self.may_run_ahead(peer)
                && self.seal_next(peer).is_some()
            {}
        }
    }

    /// Sealing doubles a record. A store that is full of messages could never take that for all of
    /// them, so after a failed commit each waits for the one before to settle and make room.
    fn has_room_to_seal(&mut self, peer: PeerId) -> bool {
        let must_wait = self.courier.steady_time() < self.cramped_until
            && self.courier.sealed(peer).next().is_some();
        if must_wait {
            self.timers.set(Timer::Seal(peer), Some(self.cramped_until));
        }
        !must_wait
    }

    fn start_conversation(&mut self, id: PeerId) -> Option<()> {
        let peer = self.state.peers.get_mut(&id)?;
        let (_, not_before) = peer.current().is_none().then_some(peer.restart)?;
        if self.courier.steady_time() < not_before {
            self.timers.set(Timer::Seal(id), Some(not_before));
            return None;
        }
        let package = self.take_package(id)?;
        let address = package.address();
        match Conversation::start(&self.device, package, self.time()) {
            Ok(conversation) => self.state.peers.get_mut(&id)?.add(conversation),
            Err(why) => self.refuse(address, why),
        }
        Some(())
    }

    fn seal_next(&mut self, peer: PeerId) -> Option<()> {
        let (now, groups) = (self.time(), &self.state.groups);
        let (id, payload) = self.courier.unsealed(peer).find(|&(id, payload)| {
            split_copy(id, payload).0.is_none_or(|group| !groups.owes_welcome(group, peer))
        })?;
        let conversation = self.state.peers.get_mut(&peer)?.current()?;
        conversation.state.last_used = now;
        self.state.changed.insert(Record::Peer(peer));
        let sealed = match split_copy(id, payload) {
            (Some(group), payload) => {
                let epoch = self.state.groups.get(group.peer()).map_or(0, |it| it.mls.epoch());
                let mls = &conversation.mls.seal(payload).ok()?;
                encode(&Sealed::PairForGroup { group, epoch, mls })
            }
            (None, payload) => encode(&Sealed::Pair(&conversation.mls.seal(payload).ok()?)),
        };
        self.sealed += 1;
        self.unanswered_by(peer).into_iter().for_each(|count| *count += 1);
        self.courier.seal(id, sealed).ok().map(drop)
    }

    fn renew_keys(&mut self, id: PeerId) {
        let (now, is_guest) = (self.time(), self.is_guest());
        if is_guest {
            self.seek_invitation(id);
        }
        let Some(peer) = self.state.peers.get_mut(&id) else { return };
        let address = peer.address;
        if let Some(conversation) = peer.current().filter(|_| !is_guest) {
            conversation.renew(&self.device, address, self.config.key_update, now);
        }
        peer.forget_old_keys(&self.config, now);
        self.state.changed.insert(Record::Peer(id));
    }

    pub(super) fn on_frame(&mut self, from: Address, link: LinkId, frame: &[u8]) {
        let (now, mut attempt) = (self.time(), None);
        let unsettled = self.unsettled_at_small(from.peer());
        self.courier.handle_frame(self.now, link, frame, &mut |id, sealed| {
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
