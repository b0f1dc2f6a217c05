//! Sealing the payloads that wait in the outbox.

use reprise_courier::PeerId;

use super::Node;
use crate::{
    Named,
    group::split_copy,
    peer::Conversation,
    records::Record,
    timers::Timer,
    wire::{Sealed, encode},
};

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
        let until = self.courier.cramped_until();
        let until = until.filter(|_| self.courier.sealed(peer).next().is_some());
        if until.is_some() {
            self.timers.set(Timer::Seal(peer), until);
        }
        until.is_none()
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

    /// Also after a message is opened, or an end that only receives would never take its turn.
    pub(super) fn renew_keys(&mut self, id: PeerId) {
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
}
