//! Starting a conversation step by step, for a layer that pairs a small device with a large one.
//!
//! The first step at each end drops all that the two shared, with the memory of which control frames
//! were seen. The layer must therefore keep recorded packets from the node. The peer must be loaded.

use alloc::vec::Vec;

use reprise_courier::{PeerId, Stage};
use reprise_seal::{Address, KeyPackage, Refusal, Signed};

use super::Node;
use crate::{
    Named,
    peer::{Conversation, Kept, Peer, Role},
    records::Record,
    wire::{Control, decode},
};

const CONFIRMATION: &[u8] = b"paired";
/// A small device must keep a key for each sealed message that it misses, and the pieces of each
/// that is on its way. So no more is sealed once this many are unsettled,
const MAX_AHEAD: usize = 4;
/// or this many bytes are on their way.
const MAX_BYTES_AHEAD: u64 = 1 << 10;
/// Nor can it keep the keys of many that were given up. After this many, a new conversation starts.
const MAX_UNANSWERED: usize = 32;

impl Node {
    /// The first step: a one-time key package for `peer`.
    pub fn offer(&mut self, peer: Address) -> Result<KeyPackage, Refusal> {
        self.start_afresh(peer.peer());
        self.package_for(peer.peer())
    }

    /// The second, at the other end: a Welcome.
    pub fn invite(&mut self, peer: Address, package: &[u8]) -> Result<Signed, Refusal> {
        let package = KeyPackage::read_valid(package, peer, self.time())?;
        let conversation = Conversation::start(&self.device, package, self.time())?;
        let welcome = conversation.handshake().cloned().ok_or(Refusal::Invalid)?;
        let peer = self.start_afresh(peer.peer()).ok_or(Refusal::Invalid)?;
        peer.kept.role = Role::Small { unanswered: 0 };
        peer.add(conversation);
        Ok(welcome)
    }

    /// The third: a confirmation, sealed in the new conversation.
    pub fn join(&mut self, inviter: Address, signed: &Signed) -> Result<Vec<u8>, Refusal> {
        let Control::Welcome { conversation, welcome } = decode(&signed.body)? else {
            return Err(Refusal::Malformed);
        };
        let (id, now, ends) = (inviter.peer(), self.time(), (inviter, self.address()));
        let peer = self.state.peers.get_mut(&id).ok_or(Refusal::Invalid)?;
        peer.kept.guard.admit(signed, ends, now, self.config.delivery.lifetime)?;
        let ours = (&self.device, &mut self.state.keyring);
        let mut joined = Conversation::join(ours, inviter, (conversation, welcome), now)?;
        let confirmation = joined.mls.seal(CONFIRMATION);
        peer.move_to(joined, now);
        self.state.changed.insert(Record::Peer(id));
        self.stop_seeking(id);
        confirmation
    }

    /// The last, at the end that invited.
    pub fn check_joined(&mut self, peer: Address, confirmation: &[u8]) -> Result<(), Refusal> {
        let (id, now) = (peer.peer(), self.time());
        let conversation = self.state.peers.get_mut(&id).and_then(Peer::current);
        let conversation = conversation.ok_or(Refusal::OutOfStep)?;
        self.state.changed.insert(Record::Peer(id));
        if conversation.open(peer, confirmation, now)? != CONFIRMATION {
            return Err(Refusal::Invalid);
        }
        conversation.on_reached(conversation.mls.epoch());
        Ok(())
    }

    /// Deletes the keys that it shares with a peer, and keeps its messages, to be sealed again.
    pub fn forget_keys(&mut self, peer: Address) {
        self.start_afresh(peer.peer());
    }

    /// Deletes the keys, and all that [the courier would](reprise_courier::Courier::forget). Commit
    /// before the peer is loaded again.
    pub fn forget(&mut self, peer: Address) {
        self.start_afresh(peer.peer());
        self.courier.forget(peer.peer());
        self.state.peers.remove(&peer.peer());
    }

    /// Deletes the secrets of every key package that it has handed out.
    pub fn withdraw_key_packages(&mut self) {
        self.state.keyring.withdraw(&|_| true);
    }

    /// The id of the conversation that it seals in, for a peer that is loaded.
    pub fn conversation_with(&mut self, peer: Address) -> Option<Vec<u8>> {
        Some(self.state.peers.get_mut(&peer.peer())?.current()?.mls.id().into())
    }

    /// Whether another message may be sealed. Between paired devices that takes a link, so that
    /// nothing is sealed under a date that is yet to be put right.
    pub(super) fn may_run_ahead(&mut self, id: PeerId) -> bool {
        let Some(peer) = self.state.peers.get(&id).filter(|it| it.kept.role != Role::Equal) else {
            return true;
        };
        // What the peer holds may be waiting for a message that has to be sealed again.
        let on_their_way = self.courier.sealed(id).filter(|it| it.stage != Stage::AtReceiver);
        let may = self.links.direct_to(peer.address).next().is_some()
            && self.courier.sealed(id).count() < MAX_AHEAD
            && on_their_way.map(|it| it.bytes).sum::<u64>() < MAX_BYTES_AHEAD;
        if !may {
            self.state.paced.push(id);
        }
        may
    }

    /// The count of messages that a small peer may have missed.
    pub(super) fn unanswered_by(&mut self, id: PeerId) -> Option<&mut usize> {
        match &mut self.state.peers.get_mut(&id)?.kept.role {
            Role::Small { unanswered } => Some(unanswered),
            Role::Equal | Role::Large => None,
        }
    }

    /// Any other peer may have thousands, which are not worth counting.
    pub(super) fn unsettled_at_small(&mut self, id: PeerId) -> usize {
        if self.unanswered_by(id).is_some() { self.courier.sealed(id).count() } else { 0 }
    }

    pub(super) fn retire_if_far_ahead(&mut self, id: PeerId) -> Option<()> {
        *self.unanswered_by(id).filter(|count| **count >= MAX_UNANSWERED)? = 0;
        let conversations = &mut self.state.peers.get_mut(&id)?.kept.conversations;
        conversations.iter_mut().for_each(|it| it.state.retired = true);
        Some(())
    }

    fn start_afresh(&mut self, id: PeerId) -> Option<&mut Peer> {
        let peer = self.state.peers.get_mut(&id)?;
        self.state.keyring.withdraw(&|package| peer.kept.given.iter().any(|it| it == package));
        peer.kept = Kept { role: Role::Large, ..Kept::default() };
        (peer.package, peer.restart) = Default::default();
        self.courier.unseal(id, |_| true);
        self.state.changed.insert(Record::Peer(id));
        self.state.to_tend.insert(id);
        Some(peer)
    }
}
