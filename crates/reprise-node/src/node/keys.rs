//! Key packages: getting those of others, and handing out our own.

use alloc::vec::Vec;
use core::time::Duration;

use reprise_courier::{LinkId, PeerId, Timestamp};
use reprise_seal::{Address, KeyPackage, Refusal};

use super::Node;
use crate::{Named, hop::Hop, records::Record, timers::Timer, wire::Control};

/// Each try may leave a frame in a mailbox, and a new link brings one at once in any case.
const MAX_SEEK_PAUSE: Duration = Duration::from_hours(6);
/// One peer that keeps asking cannot use up the keyring.
const MAX_UNUSED_PER_PEER: usize = 4;

impl Node {
    /// The package of its own that anyone may use, for a host that hands it out by other means. It
    /// may be new, so it must not leave before the next commit.
    pub fn last_resort_package(&mut self, now: Timestamp) -> Result<KeyPackage, Refusal> {
        self.tell_time(now);
        let now = self.time();
        self.state.keyring.last_resort(&self.device, now)
    }

    /// A valid key package of a peer that is loaded. With none at hand, it starts to look for one.
    pub(crate) fn take_package(&mut self, id: PeerId) -> Option<KeyPackage> {
        let now = self.time();
        let package = self.state.peers.get_mut(&id)?.package.take();
        let package = package.filter(|package| package.check(now).is_ok());
        if package.is_none() && self.state.seeking.insert(id) {
            self.seek(id);
        }
        package
    }

    pub(super) fn seek(&mut self, id: PeerId) -> Option<()> {
        let most = if self.is_guest() { self.config.delivery.max_backoff } else { MAX_SEEK_PAUSE };
        let peer = self.state.peers.get_mut(&id)?;
        let (address, is_repeat) = (peer.address, !peer.seek_pause.is_zero());
        let pause = self.config.lengthen(&mut peer.seek_pause, most);
        self.set_timer(Timer::Seek(id), pause);

        let direct: Vec<_> = self.links.direct_to(address).collect();
        direct.iter().for_each(|&link| self.ask_for_keys(id, link));
        // A holder may have only the last-resort package, so a neighbour is first given its chance.
        if !self.is_guest() && (direct.is_empty() || is_repeat) {
            self.links.holders.clone().into_iter().for_each(|holder| self.claim_keys(id, holder));
        }
        Some(())
    }

    /// Whatever still needs a package starts to look again.
    pub(super) fn stop_seeking(&mut self, id: PeerId) {
        if self.state.seeking.remove(&id) {
            self.timers.set(Timer::Seek(id), None);
            self.state.to_tend.insert(id);
            self.state.groups.wake_all();
        }
    }

    pub(super) fn ask_for_keys(&mut self, id: PeerId, link: LinkId) {
        if self.is_guest() {
            self.ask_for_invitation(id, link);
        } else {
            let ask = Control::Ask(self.links.new_tag());
            self.tell(id, link, &ask);
        }
    }

    pub(super) fn claim_keys(&mut self, id: PeerId, holder: LinkId) {
        let of = self.state.peers.get(&id).map(|peer| peer.address);
        let is_itself =
            |of| self.links.neighbours.get(&holder).is_some_and(|it| it.device() == Some(of));
        if let Some(of) = of.filter(|&of| !is_itself(of)) {
            self.say(holder, Hop::Claim { of });
        }
    }

    /// With nothing from the holder, the package from the last meeting will do; and with none of
    /// those, the peer is asked through the holder.
    pub(super) fn on_claimed(&mut self, holder: LinkId, of: Address, package: Option<&[u8]>) {
        if !self.state.seeking.contains(&of.peer()) {
            return;
        }
        match package.map(|package| self.on_package(of, package)) {
            Some(Ok(())) => return,
            Some(Err(why)) => self.refuse(of, why),
            None => {}
        }
        let known = self.known_package(of);
        if known.is_none_or(|package| self.on_package(of, package.as_bytes()).is_err())
            && let Some(link) = self.open_route(holder, of.peer())
        {
            self.ask_for_keys(of.peer(), link);
        }
    }

    pub(crate) fn on_package(&mut self, of: Address, package: &[u8]) -> Result<(), Refusal> {
        let package = KeyPackage::read_valid(package, of, self.time())?;
        if let Some(peer) = self.state.peers.get_mut(&of.peer()) {
            (peer.package, peer.seek_pause) = (Some(package), Duration::ZERO);
        }
        self.stop_seeking(of.peer());
        Ok(())
    }

    /// A carrier passes on the packages of those that it has met.
    pub(super) fn on_claim(&mut self, link: LinkId, of: Address) {
        let package = self.config.carry.and_then(|_| self.known_package(of));
        self.say(link, Hop::Claimed { of, package: package.as_ref().map(KeyPackage::as_bytes) });
    }

    /// One of ours, for a peer to use.
    pub(crate) fn package_for(&mut self, id: PeerId) -> Result<KeyPackage, Refusal> {
        let (now, is_guest, keyring) = (self.time(), self.is_guest(), &mut self.state.keyring);
        let given = &mut self.state.peers.get_mut(&id).ok_or(Refusal::Invalid)?.kept.given;
        given.retain(|package| keyring.holds(package));
        // One at a time, or one peer's could leave another's key update only the last-resort one.
        if is_guest && let Some(unused) = given.last() {
            match KeyPackage::read(unused) {
                Ok(package) if package.is_fresh(now) => return Ok(package),
                _ => keyring.withdraw(&|package| unused == package),
            }
            given.pop();
        }
        if given.len() >= MAX_UNUSED_PER_PEER || keyring.count() >= self.config.max_key_packages {
            return keyring.last_resort(&self.device, now);
        }
        let package = keyring.one_time(&self.device, now)?;
        given.push(package.as_bytes().to_vec().into());
        self.state.changed.insert(Record::Peer(id));
        Ok(package)
    }

    fn known_package(&self, of: Address) -> Option<KeyPackage> {
        let known = self.state.peers.get(&of.peer())?.kept.last_resort.as_ref()?;
        KeyPackage::read_valid(known, of, self.time()).ok()
    }
}
