//! The host's end of each link. Nothing here waits, so no link can hold up another.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
    sync::Arc,
};

use reprise_courier::{Input, LinkId, LinkInfo};

use super::Host;
use crate::{
    Notice, PeerId, Result,
    link::{Packet, Pipe},
};

#[derive(Default)]
pub(super) struct Links {
    up: BTreeMap<LinkId, (PeerId, Arc<Pipe>)>,
    count_by_peer: BTreeMap<PeerId, usize>,
    next_id: u64,
    /// Their writers are woken once, at the end, so that a round's packets leave together.
    written: BTreeSet<LinkId>,
}

impl Links {
    pub fn pipe(&self, link: LinkId) -> Option<&Pipe> {
        self.up.get(&link).map(|(_, pipe)| &**pipe)
    }

    pub fn wake_writers(&mut self) {
        let written = mem::take(&mut self.written);
        written.into_iter().filter_map(|link| self.pipe(link)).for_each(Pipe::wake_writer);
    }
}

impl Drop for Links {
    fn drop(&mut self) {
        self.up.values().for_each(|(_, pipe)| pipe.close());
    }
}

impl Host {
    pub fn attach(&mut self, info: LinkInfo, pipe: Arc<Pipe>) -> Result<LinkId> {
        let (link, peer) = (LinkId(self.links.next_id), info.peer);
        self.load(peer)?;
        self.links.next_id += 1;
        self.links.up.insert(link, (peer, pipe));
        *self.links.count_by_peer.entry(peer).or_default() += 1;
        self.handle(Input::LinkUp(link, info));
        self.remote.notices.post(Notice::Reachable { peer, reachable: true });
        Ok(link)
    }

    pub(super) fn detach(&mut self, link: LinkId) {
        let Some((peer, _)) = self.links.up.remove(&link) else { return };
        self.handle(Input::LinkDown(link));
        match self.links.count_by_peer.remove(&peer) {
            Some(count @ 2..) => drop(self.links.count_by_peer.insert(peer, count - 1)),
            _ => self.remote.notices.post(Notice::Reachable { peer, reachable: false }),
        }
    }

    /// Returns how many bytes they were.
    pub(super) fn on_packets(&mut self, link: LinkId, packets: &[Packet]) -> usize {
        self.hand_to_engine(link, packets);
        self.links.pipe(link).map_or(0, |pipe| pipe.release(packets))
    }

    pub(super) fn hand_to_engine(&mut self, link: LinkId, packets: &[Packet]) {
        let now = self.now();
        packets.iter().for_each(|packet| self.courier.handle(now, Input::Packet(link, packet)));
    }

    pub(super) fn transmit(&mut self, link: LinkId, packet: Packet) {
        self.links.written.insert(link);
        if self.links.pipe(link).is_some_and(|pipe| pipe.push(packet)) {
            self.handle(Input::LinkFull(link));
        }
    }
}
