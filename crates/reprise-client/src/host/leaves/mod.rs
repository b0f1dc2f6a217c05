//! The phone's side of `reprise-leaf`. A link to a known leaf is up for the node only while a
//! connection is, and its packets go through that connection's tunnel.

mod answers;
mod line;
mod pairing;
mod record;
mod waiters;

use std::{collections::BTreeMap, time::Duration};

use reprise_courier::{LinkId, LinkInfo};
use reprise_leaf::wire::{Terms, Word, packets};
use reprise_node::Input;
use serde::{Deserialize, Serialize};

use super::Host;
use crate::{Address, Label, LeafInfo, Named, Pairing, PeerId, SendError, link::Packet};
use line::Line;

/// Their list is one record, which is written whole.
pub(crate) const MAX_LEAVES: usize = 256;

#[derive(Default)]
pub(crate) struct Leaves {
    known: BTreeMap<Address, Known>,
    /// One whose leaf has been forgotten stays, and is silent.
    lines: BTreeMap<LinkId, Line>,
    waiters: waiters::Waiters,
}

/// What is stored of a leaf.
#[derive(Serialize, Deserialize)]
struct Known {
    wish: Wish,
    /// From when the leaf first let this client in.
    terms: Option<Terms>,
}

#[derive(PartialEq, Serialize, Deserialize)]
enum Wish {
    Talk,
    Pair(Label),
    Unpair,
}

impl Leaves {
    pub fn list(&self) -> Vec<LeafInfo> {
        let info = |(&address, known): (&Address, &Known)| LeafInfo {
            address,
            pairing: match known.wish {
                Wish::Pair(_) => Pairing::Begun,
                Wish::Talk => Pairing::Paired,
                Wish::Unpair => Pairing::Ending,
            },
            is_connected: self.lines.values().any(|line| line.leaf == address && line.is_open()),
        };
        self.known.iter().map(info).collect()
    }

    /// A leaf drops a longer message before it can know who sent it, so it could not say so itself.
    pub(super) fn check_size(&self, to: PeerId, bytes: usize) -> Result<(), SendError> {
        let known = self.known.iter().find(|(leaf, _)| leaf.peer() == to);
        let limit = known.and_then(|(_, known)| known.terms).map(|it| it.max_message_bytes.into());
        match (bytes as u64, limit) {
            (bytes, Some(limit)) if bytes > limit => Err(SendError::TooLarge { bytes, limit }),
            _ => Ok(()),
        }
    }

    pub(super) fn has_line(&self, link: LinkId) -> bool {
        self.lines.contains_key(&link)
    }

    pub(super) fn on_link_down(&mut self, link: LinkId) {
        self.lines.remove(&link);
    }
}

impl Host {
    /// Returns whether the link leads to a known leaf, and so is kept from the node for now.
    pub(super) fn dial_if_leaf(&mut self, link: LinkId, peer: Address, info: LinkInfo) -> bool {
        let is_leaf = self.leaves.known.contains_key(&peer);
        if is_leaf {
            self.leaves.lines.insert(link, Line::new(peer, info));
            self.handle(Input::LinkDown(link));
        }
        is_leaf
    }

    pub(super) fn transmit_to_leaf(&mut self, link: LinkId, envelope: &[u8]) {
        let frame = self.leaves.lines.get(&link).and_then(|it| it.wrap(&Word::Packet(envelope)));
        self.put_on_line(link, frame);
    }

    /// Before the node can send anything under a date that the leaf has not been told.
    pub(super) fn end_stale_connections(&mut self) {
        let now = self.now();
        self.redial(|line| line.is_stale(now));
    }

    /// Once all is on disk: says what is due, and answers the callers.
    pub(super) fn tend_leaves(&mut self) {
        if let Err(error) = self.health.readable() {
            return self.fail_leaf_calls(&error);
        }
        let (now, Leaves { known, lines, .. }) = (self.now(), &mut self.leaves);
        let in_use = lines.iter_mut().filter(|(_, line)| known.contains_key(&line.leaf));
        let due: Vec<_> = in_use.map(|(&link, line)| (link, line.take_due(now))).collect();
        due.into_iter().for_each(|(link, frame)| self.put_on_line(link, frame));
        self.announce_leaf_news();
    }

    pub(super) fn leaves_wait(&self) -> Option<Duration> {
        let (now, Leaves { known, lines, waiters }) = (self.now(), &self.leaves);
        let in_use = lines.values().filter(|line| known.contains_key(&line.leaf));
        let waits = in_use.filter(|_| self.health.readable().is_ok()).map(|line| line.wait(now));
        waits.chain(waiters.first_timeout()).min()
    }

    fn redial(&mut self, which: impl Fn(&Line) -> bool) {
        for (&link, line) in self.leaves.lines.iter_mut().filter(|(_, line)| which(line)) {
            line.hang_up();
            self.node.handle(self.clock.now(), Input::LinkDown(link));
        }
    }

    fn put_on_line(&mut self, link: LinkId, frame: Option<Packet>) {
        if let Some((frame, line)) = frame.zip(self.leaves.lines.get(&link)) {
            packets(frame, line.info.mtu).for_each(|packet| self.push(link, packet));
        }
    }
}
