//! The signed frames that start conversations, move them on and mend them.

use alloc::vec;
use core::time::Duration;

use reprise_courier::{LinkId, PeerId};
use reprise_seal::{Address, Heading, Refusal, Signed};

use super::Node;
use crate::{
    FULL, Named,
    peer::Conversation,
    records::Record,
    wire::{Body, Control, Sealed, decode, encode},
};

const MAX_RESTART_PAUSE: Duration = Duration::from_hours(1);

impl Node {
    pub(super) fn on_control(&mut self, from: Address, link: LinkId, signed: &Signed) {
        let control = match decode(&signed.body) {
            Ok(control) => control,
            Err(why) => return self.refuse(from, why),
        };
        // A repeated request is a sign that its Welcome was lost, and no replay.
        if FULL
            && matches!(control, Control::Invite { .. })
            && self.send_invitation(from, link).is_some()
        {
            return;
        }
        // A handshake rides with many frames, so it is not news each time, nor an attack.
        let handshake = match control {
            Control::Welcome { conversation, .. } => Some((conversation, 0)),
            Control::Commit { conversation, epoch, .. } => Some((conversation, epoch)),
            _ => None,
        };
        let is_old_news = handshake.is_some_and(|(id, ends)| self.epoch_of(from, id) > Some(ends));
        let taken =
            if is_old_news { Ok(()) } else { self.take_control(from, link, signed, control) };
        match (taken, handshake) {
            (Ok(()), Some((conversation, _))) => self.say_reached(from, link, conversation),
            (Err(why), Some((conversation, _))) => self.say_lost(from, link, conversation, why),
            // A holder hands a packet over again until it hears that it was taken.
            (Err(Refusal::Replayed), None) if FULL && self.links.routes.contains_key(&link) => {}
            (Err(why), None) => self.refuse(from, why),
            (Ok(()), None) => {}
        }
    }

    fn take_control(
        &mut self,
        from: Address,
        link: LinkId,
        signed: &Signed,
        control: Control,
    ) -> Result<(), Refusal> {
        let (id, now, ends) = (from.peer(), self.time(), (from, self.address()));
        let is_guest = self.is_guest();
        let Some(peer) = self.state.peers.get_mut(&id) else { return Ok(()) };
        peer.kept.guard.admit(signed, ends, now, self.config.delivery.lifetime)?;
        self.state.changed.insert(Record::Peer(id));
        match control {
            Control::Ask(_) => {
                let package = self.package_for(id)?;
                self.tell(id, link, &Control::Keys(package.as_bytes()));
            }
            Control::Keys(_) | Control::Commit { .. } | Control::Invite { .. } if is_guest => {
                return Err(Refusal::Invalid);
            }
            Control::Keys(package) => self.on_package(from, package)?,
            Control::Invite { package, .. } => self.invite_guest(from, link, package)?,
            Control::Welcome { conversation, welcome } => {
                let ours = (&self.device, &mut self.state.keyring);
                let joined = Conversation::join(ours, from, (conversation, welcome), now)?;
                if is_guest {
                    peer.move_to(joined, now);
                } else {
                    peer.add(joined);
                }
                self.stop_seeking(id);
            }
            Control::Commit { conversation, commit, .. } => {
                let conversation = peer.conversation(conversation).ok_or(Refusal::OutOfStep)?;
                conversation.on_commit(from, commit, now)?;
                peer.forget_old_keys(&self.config, now);
            }
            Control::Reached { conversation, epoch } => {
                peer.on_reached(conversation, epoch, now);
                peer.restart = Default::default();
            }
            Control::Lost { conversation, package } => {
                let was_refused =
                    peer.conversation(conversation).is_some_and(|it| it.is_unjoined());
                peer.conversation(conversation).into_iter().for_each(Conversation::on_lost);
                if was_refused {
                    // The first time costs no wait. But a wrong clock has every Welcome refused,
                    // and each new one has the whole outbox sealed again.
                    let (pause, not_before) = &mut peer.restart;
                    *not_before = self.courier.steady_time().after(*pause);
                    self.config.lengthen(pause, MAX_RESTART_PAUSE);
                }
                self.courier.unseal(id, |sealed| is_sealed_in(sealed, conversation));
                if !is_guest {
                    self.on_package(from, package)?;
                }
            }
        }
        Ok(())
    }

    fn say_reached(&mut self, to: Address, link: LinkId, conversation: &[u8]) {
        let Some(epoch) = self.epoch_of(to, conversation) else { return };
        let reached = Control::Reached { conversation, epoch };
        if !self.has_answered(to.peer(), link, &reached) {
            self.tell(to.peer(), link, &reached);
        }
    }

    pub(super) fn say_lost(
        &mut self,
        to: Address,
        link: LinkId,
        conversation: &[u8],
        why: Refusal,
    ) {
        let id = to.peer();
        if self.has_answered(id, link, &Control::Lost { conversation, package: &[] }) {
            return;
        }
        self.refuse(to, why);
        let Some(peer) = self.state.peers.get_mut(&id) else { return };
        // A guest's request may have brought this Welcome, and then only a new one brings another.
        peer.request = None;
        if let Some(lost) = peer.conversation(conversation) {
            lost.on_lost();
            self.state.changed.insert(Record::Peer(id));
        }
        if let Ok(package) = self.package_for(id) {
            self.tell(id, link, &Control::Lost { conversation, package: package.as_bytes() });
        }
    }

    pub(super) fn tell(&mut self, to: PeerId, link: LinkId, control: &Control) {
        let Some(peer) = self.state.peers.get(&to) else { return };
        let signed =
            Signed::new(self.device.identity(), peer.address, self.time(), encode(control));
        self.courier.post(link, peer.letter(vec![signed], Body::Nothing));
    }

    fn has_answered(&mut self, to: PeerId, link: LinkId, answer: &Control) -> bool {
        let (now, pause) = (self.courier.steady_time(), self.config.delivery.ack_timeout);
        let peer = self.state.peers.get_mut(&to);
        peer.is_none_or(|peer| peer.has_answered(link, encode(answer), now, pause))
    }

    fn epoch_of(&mut self, peer: Address, conversation: &[u8]) -> Option<u64> {
        Some(self.state.peers.get_mut(&peer.peer())?.conversation(conversation)?.mls.epoch())
    }
}

pub(super) fn is_sealed_in(sealed: &[u8], conversation: &[u8]) -> bool {
    let Ok(Sealed::Pair(mls) | Sealed::PairForGroup { mls, .. }) = decode(sealed) else {
        return false;
    };
    Heading::of(mls).is_ok_and(|heading| heading.group == conversation)
}
