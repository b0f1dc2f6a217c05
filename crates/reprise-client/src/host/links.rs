//! The host's end of each link. Nothing here waits, so no link can hold up another.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
    sync::Arc,
};

use reprise_courier::{LinkId, LinkInfo};
use reprise_node::Input;

use super::Host;
use crate::{
    Address, Error, Neighbour, Notice, Result,
    link::{Fill, Packet, Pipe},
};

#[derive(Default)]
pub(super) struct Links {
    up: BTreeMap<LinkId, (Neighbour, Arc<Pipe>)>,
    /// The node may yet have news of these, until its outputs have been drained.
    just_down: BTreeMap<LinkId, Neighbour>,
    direct: BTreeMap<Address, Vec<(LinkId, LinkInfo)>>,
    next_id: u64,
    /// Their writers are woken once, at the end, so that a round's packets leave together.
    written: BTreeSet<LinkId>,
}

impl Links {
    pub fn pipe(&self, link: LinkId) -> Option<&Pipe> {
        self.up.get(&link).map(|(_, pipe)| &**pipe)
    }

    pub fn neighbour(&self, link: LinkId) -> Option<Neighbour> {
        self.up.get(&link).map(|(neighbour, _)| neighbour).or(self.just_down.get(&link)).cloned()
    }

    pub fn direct_to(&self, peer: Address) -> Vec<(LinkId, LinkInfo)> {
        self.direct.get(&peer).cloned().unwrap_or_default()
    }

    pub fn on_outputs_drained(&mut self) {
        self.just_down.clear();
        let written = mem::take(&mut self.written);
        written.into_iter().filter_map(|link| self.pipe(link)).for_each(Pipe::wake_writer);
    }

    fn add(&mut self, neighbour: Neighbour, pipe: Arc<Pipe>) -> LinkId {
        self.next_id += 1;
        self.up.insert(LinkId(self.next_id), (neighbour, pipe));
        LinkId(self.next_id)
    }
}

impl Drop for Links {
    fn drop(&mut self) {
        self.up.values().for_each(|(_, pipe)| pipe.close());
    }
}

impl Host {
    pub fn attach(&mut self, info: LinkInfo, pipe: Arc<Pipe>) -> Result<LinkId> {
        let peer = Address::from_bytes(info.peer.to_bytes()).ok();
        let peer =
            peer.filter(|&peer| peer != self.node.address()).ok_or(Error::NotAnotherDevice)?;
        self.load(info.peer)?;
        let link = self.links.add(Neighbour::Device(peer), pipe);
        self.links.direct.entry(peer).or_default().push((link, info));
        if !self.dial_if_leaf(link, peer, info) {
            self.handle(Input::LinkUp(link, info));
        }
        self.remote.notices.post(Notice::Reachable { peer, reachable: true });
        Ok(link)
    }

    pub fn attach_relay(&mut self, name: &str, pipe: Arc<Pipe>) -> Result<LinkId> {
        self.health.readable()?;
        let link = self.links.add(Neighbour::Relay(name.into()), pipe);
        self.handle(Input::RelayUp(link, name));
        Ok(link)
    }

    pub(super) fn detach(&mut self, link: LinkId) {
        let Some((neighbour, pipe)) = self.links.up.remove(&link) else { return };
        pipe.close();
        self.handle(Input::LinkDown(link));
        self.leaves.on_link_down(link);
        if let Neighbour::Device(peer) = neighbour {
            let others = self.links.direct.entry(peer).or_default();
            others.retain(|&(other, _)| other != link);
            if others.is_empty() {
                self.links.direct.remove(&peer);
                self.remote.notices.post(Notice::Reachable { peer, reachable: false });
            }
        }
        self.links.just_down.insert(link, neighbour);
    }

    /// Returns how many bytes they were.
    pub(super) fn on_packets(&mut self, link: LinkId, packets: &[Packet]) -> usize {
        self.hand_to_node(link, packets);
        self.links.pipe(link).map_or(0, |pipe| pipe.release(packets))
    }

    pub(super) fn hand_to_node(&mut self, link: LinkId, packets: &[Packet]) {
        if self.leaves.has_line(link) {
            for packet in packets {
                self.on_leaf_packet(link, packet);
            }
            return;
        }
        let now = self.now();
        packets.iter().for_each(|packet| self.node.handle(now, Input::Packet(link, packet)));
    }

    pub(super) fn transmit(&mut self, link: LinkId, packet: Packet) {
        if self.leaves.has_line(link) {
            self.transmit_to_leaf(link, &packet);
        } else {
            self.push(link, packet);
        }
    }

    pub(super) fn push(&mut self, link: LinkId, packet: Packet) {
        self.links.written.insert(link);
        match self.links.pipe(link).map(|pipe| pipe.push(packet)) {
            Some(Fill::Full) => self.handle(Input::LinkFull(link)),
            Some(Fill::Overflowed) => self.drop_overflowed(link),
            Some(Fill::Room) | None => {}
        }
    }

    fn drop_overflowed(&mut self, link: LinkId) {
        let reason = "the other end has left too much unread".into();
        self.remote.notices.post(match self.links.neighbour(link) {
            Some(Neighbour::Relay(relay)) => Notice::RelayFailed { relay, reason },
            Some(Neighbour::Device(peer)) => Notice::LinkFailed { peer: Some(peer), reason },
            None => return,
        });
        self.detach(link);
    }
}
