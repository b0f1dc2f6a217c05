//! A guest starts no conversation and has no part in commits, which spares a chip much of MLS. For
//! new keys it hands its peer a key package, and is invited to another conversation.
//!
//! The request and the Welcome go alone, and each repeat has the same bytes. So on a link that loses
//! fragments they fill each other's gaps, and messages go on meanwhile in the old conversation.

use alloc::vec;

use reprise_courier::{LinkId, PeerId};
use reprise_seal::{Address, KeyPackage, Refusal, Signed};

use super::{Node, control::is_sealed_in};
use crate::{
    FULL, Named,
    peer::Conversation,
    wire::{Body, Control, encode},
};

impl Node {
    pub(super) fn is_guest(&self) -> bool {
        !FULL || self.config.is_guest
    }

    /// Asks to be invited, unless it has a conversation whose keys are new enough.
    pub(super) fn seek_invitation(&mut self, id: PeerId) -> Option<()> {
        let (now, period) = (self.time(), self.config.key_update);
        let current = self.state.peers.get_mut(&id)?.current();
        let is_due = current.is_none_or(|it| now.distance(it.mls.epoch_began()) >= period);
        if is_due && self.state.seeking.insert(id) { self.seek(id) } else { None }
    }

    /// A guest stops asking while it has no link, and may have no further message to remind it. What
    /// shows that it has asked is a package that is still unused.
    pub(super) fn resume_seeking(&mut self, id: PeerId) -> Option<()> {
        let package = self.state.peers.get(&id)?.kept.given.last()?;
        if self.state.keyring.holds(package) { self.seek_invitation(id) } else { None }
    }

    pub(super) fn ask_for_invitation(&mut self, id: PeerId, link: LinkId) -> Option<()> {
        let last = self.state.peers.get_mut(&id)?.request.take();
        let request = last.or_else(|| self.new_request(id))?;
        let peer = self.state.peers.get_mut(&id)?;
        self.courier.post(link, peer.letter(vec![request.clone()], Body::Nothing));
        peer.request = Some(request);
        Some(())
    }

    fn new_request(&mut self, id: PeerId) -> Option<Signed> {
        let (to, package) = (self.state.peers.get(&id)?.address, self.package_for(id).ok()?);
        let request = Control::Invite { tag: self.links.new_tag(), package: package.as_bytes() };
        Some(Signed::new(self.device.identity(), to, self.time(), encode(&request)))
    }

    /// A peer's answer to that request.
    pub(super) fn invite_guest(
        &mut self,
        guest: Address,
        link: LinkId,
        package: &[u8],
    ) -> Result<(), Refusal> {
        let package = KeyPackage::read_valid(package, guest, self.time())?;
        let conversation = Conversation::start(&self.device, package, self.time())?;
        let peer = self.state.peers.get_mut(&guest.peer()).ok_or(Refusal::Invalid)?;
        // On joining, the guest keeps only the conversation that is now in use.
        let kept = peer.current().map(|it| it.mls.id());
        self.courier.unseal(guest.peer(), |sealed| kept.is_none_or(|id| !is_sealed_in(sealed, id)));
        peer.add(conversation.in_waiting());
        // A guest has one package out at a time, so any that was kept has just been used.
        peer.package = None;
        self.send_invitation(guest, link);
        Ok(())
    }

    /// Sends the Welcome that the guest is not known to have taken. `None` if there is none.
    pub(super) fn send_invitation(&mut self, guest: Address, link: LinkId) -> Option<()> {
        let peer = self.state.peers.get(&guest.peer())?;
        let welcome = peer.kept.conversations.iter().find_map(Conversation::invitation)?;
        self.courier.post(link, peer.letter(vec![welcome.clone()], Body::Nothing));
        Some(())
    }
}
