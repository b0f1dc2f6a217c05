//! The answering end of request-and-response links.
//!
//! A peer's link stays up from one request to the next, since a transfer takes many. In between it
//! counts as full; and it goes down before an attempt on it could time out, so a peer that seldom
//! asks uses up none.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::RangeInclusive,
    sync::Arc,
    time::Duration,
};

use reprise_courier::{LinkId, LinkInfo};
use reprise_node::Input;

use super::{Host, Reply};
use crate::{
    Address, Error, Named, Result, Timestamp,
    link::{EXCHANGE_BYTES, Packet, Pipe},
};

/// Each costs about a kilobyte while it is idle.
const MAX_PEERS: usize = 16_384;

pub(super) struct Exchanges {
    linger_ms: u64,
    links: BTreeMap<Address, (LinkId, Timestamp)>,
    deadlines: BTreeSet<(Timestamp, Address)>,
}

impl Exchanges {
    pub fn new(ack_timeout: Duration) -> Self {
        let linger_ms = ack_timeout.as_millis().try_into().unwrap_or(u64::MAX);
        Self { linger_ms, links: BTreeMap::new(), deadlines: BTreeSet::new() }
    }

    pub fn next_deadline(&self) -> Option<Timestamp> {
        self.deadlines.first().map(|&(deadline, _)| deadline)
    }

    fn first_outside(&self, times: &RangeInclusive<Timestamp>) -> Option<(Timestamp, Address)> {
        let ends = [self.deadlines.first(), self.deadlines.last()];
        ends.into_iter().flatten().find(|(deadline, _)| !times.contains(deadline)).copied()
    }
}

impl Host {
    pub fn respond(&mut self, peer: Address, request: &[Packet], reply: Reply<Vec<Packet>>) {
        let link = match self.link_for_exchange(peer) {
            Ok(link) => link,
            Err(error) => return reply.send(Err(error)),
        };
        self.handle(Input::LinkReady(link));
        self.hand_to_node(link, request);
        let response = move |host: &mut Self| {
            host.handle(Input::LinkFull(link));
            let taken = host.links.pipe(link).and_then(|pipe| pipe.take(Duration::ZERO).ok());
            Ok(taken.map(|taken| taken.packets).unwrap_or_default())
        };
        self.look(response, reply);
    }

    pub(super) fn end_idle_exchanges(&mut self) {
        let Timestamp(now) = self.now();
        // A deadline that is further off than it ever was means that the clock was set back.
        let lingering = Timestamp(now.saturating_add(1))
            ..=Timestamp(now.saturating_add(self.exchanges.linger_ms));
        while let Some((deadline, peer)) = self.exchanges.first_outside(&lingering) {
            self.exchanges.deadlines.remove(&(deadline, peer));
            if let Some((link, _)) = self.exchanges.links.remove(&peer) {
                self.detach(link);
            }
        }
    }

    fn link_for_exchange(&mut self, peer: Address) -> Result<LinkId> {
        let link = match self.exchanges.links.get(&peer) {
            Some(&(link, deadline)) => {
                self.exchanges.deadlines.remove(&(deadline, peer));
                link
            }
            None if self.exchanges.links.len() >= MAX_PEERS => return Err(Error::TooManyPeers),
            // Dearer than any link that can send unasked.
            None => self.attach(
                LinkInfo { cost: u32::MAX, ..LinkInfo::to(peer.peer()) },
                Arc::new(Pipe::new(EXCHANGE_BYTES)),
            )?,
        };
        let deadline = Timestamp(self.now().0.saturating_add(self.exchanges.linger_ms));
        self.exchanges.links.insert(peer, (link, deadline));
        self.exchanges.deadlines.insert((deadline, peer));
        Ok(link)
    }
}
