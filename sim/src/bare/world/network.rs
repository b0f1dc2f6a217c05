//! Links, and what they do to packets. Ends `2n` and `2n + 1` are the two of one link, and each
//! goes up and down by itself, as the two ends of a socket do.

use anyhow::{Result, ensure};
use reprise_courier::{Input, LinkId, LinkInfo, MessageId, Mtu, store::Store};

use super::{Era, Event, World, host::Node};
use crate::bare::{
    Dice,
    fault::Fault,
    plan::{Plan, node_of, peer_id},
};

pub const MOST_LINKS_PER_PAIR: u32 = 3;

pub struct End {
    pub node: usize,
    pub up: bool,
    /// Until then, what it sends is lost and nobody is told.
    pub silent_until: u64,
    info: LinkInfo,
    latency: u64,
    full: bool,
}

impl End {
    /// The two nodes that its link joins, lower first.
    pub fn pair(&self) -> (usize, usize) {
        let peer = node_of(self.info.peer);
        (self.node.min(peer), self.node.max(peer))
    }
}

pub fn draw(dice: &mut Dice, plan: &Plan) -> Vec<End> {
    let mut ends = Vec::new();
    for (a, b) in (0..plan.configs.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
        for _ in 0..dice.rng.u32(1..=MOST_LINKS_PER_PAIR) {
            let small = dice.rng.usize(20..64);
            let mtu =
                Mtu::new(dice.pick(&[20, small, 185, 1_200, usize::MAX])).expect("20 or more");
            let latency = dice.rng.u64(1..=plan.beat / 2);
            ends.extend([(a, b), (b, a)].map(|(node, peer)| {
                let info = LinkInfo { peer: peer_id(peer), mtu, cost: dice.rng.u32(..3) };
                End { node, up: false, silent_until: 0, info, latency, full: false }
            }));
        }
    }
    ends
}

pub fn other(end: usize) -> usize {
    end ^ 1
}

fn link_id(end: usize) -> LinkId {
    LinkId(end as u64)
}

impl World {
    pub(super) fn ends_of(&self, node: usize) -> Vec<usize> {
        (0..self.ends.len()).filter(|&end| self.ends[end].node == node).collect()
    }

    pub(super) fn bring_up(&mut self, end: usize) -> Result<()> {
        let End { node, info, up, full, .. } = &mut self.ends[end];
        (*up, *full) = (true, false);
        let Node { store, courier, .. } = &mut self.nodes[*node];
        store.load_into(courier, info.peer)?;
        self.nodes[*node].handle(Input::LinkUp(link_id(end), *info));
        Ok(())
    }

    pub(super) fn take_down(&mut self, end: usize) {
        self.ends[end].up = false;
        self.nodes[self.ends[end].node].handle(Input::LinkDown(link_id(end)));
        let outage = if self.dice.one_in(3) { self.up_to(40) } else { self.up_to(3) };
        self.agenda.add(outage, self.ends[end].node, Event::LinkUp(end));
    }

    pub(super) fn make_ready(&mut self, end: usize) {
        self.ends[end].full = false;
        self.nodes[self.ends[end].node].handle(Input::LinkReady(link_id(end)));
    }

    /// The far end of a crashed node's link may or may not notice.
    pub(super) fn lose_links(&mut self, node: usize) {
        for end in self.ends_of(node) {
            self.ends[end].up = false;
            if self.dice.one_in(2) {
                self.agenda.add(0, self.ends[other(end)].node, Event::LinkDown(other(end)));
            }
        }
    }

    pub(super) fn receive(&mut self, end: usize, packet: &[u8]) {
        self.nodes[self.ends[end].node].handle(Input::Packet(link_id(end), packet));
    }

    pub(super) fn transmit(
        &mut self,
        node: usize,
        link: LinkId,
        packet: Vec<u8>,
        message: Option<MessageId>,
    ) -> Result<()> {
        let end = usize::try_from(link.0)?;
        let End { info, up, full, node: owner, silent_until, .. } = self.ends[end];
        ensure!(owner == node && up && !full, "it used {link:?}, which cannot take a packet");
        ensure!(packet.len() <= info.mtu.get(), "{} bytes are over {:?}", packet.len(), info.mtu);
        if let Some(id) = message {
            ensure!(id.peer() == info.peer, "{id:?} went to {:?}", info.peer);
            self.model.check_transmit(node, id)?;
        }

        if self.dice.strikes(Fault::LinkFull) {
            self.ends[end].full = true;
            self.nodes[node].handle(Input::LinkFull(link));
            let stall = if self.dice.one_in(10) { self.up_to(20) } else { self.up_to(1) / 4 };
            self.agenda.add(stall, node, Event::LinkReady(end));
        }
        if self.agenda.now() >= silent_until {
            if self.dice.strikes(Fault::PacketRepeated) {
                self.carry(end, packet.clone());
            }
            self.carry(end, packet);
        }
        Ok(())
    }

    fn carry(&mut self, from: usize, mut packet: Vec<u8>) {
        if self.dice.strikes(Fault::PacketLost) {
            return;
        }
        if self.dice.strikes(Fault::PacketDamaged) {
            self.dice.damage(&mut packet);
        }
        let mut delay = if self.era == Era::Faults { self.ends[from].latency } else { 1 };
        if self.dice.strikes(Fault::PacketReordered) {
            delay += self.up_to(1);
        }
        if self.dice.strikes(Fault::PacketVeryLate) {
            delay += self.up_to(60);
        }
        self.agenda.add(delay, self.ends[other(from)].node, Event::Packet(other(from), packet));
    }
}
