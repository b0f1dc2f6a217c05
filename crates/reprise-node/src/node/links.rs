//! The host's links, and what is said to the device or the relay at the other end of one.

use alloc::vec::Vec;
use core::time::Duration;

use reprise_courier::{
    self as courier, LinkId, LinkInfo, PeerId,
    collections::{Map, Set},
};
use reprise_seal::{Address, KeyPackage};

use super::Node;
use crate::{
    FULL, Named, Output,
    holder::{End, Greeting, Neighbour, Relay, Unanswered},
    hop::Hop,
    records::Record,
    timers::Timer,
    wire::Body,
};

#[derive(Debug)]
pub(super) struct Links {
    pub neighbours: Map<LinkId, Neighbour>,
    /// The neighbours that will hold packets for others.
    pub holders: Set<LinkId>,
    /// The holder and the peer of each route, by the link that the courier knows it as.
    pub routes: Map<LinkId, (LinkId, PeerId)>,
    /// How long mail was last left with a holder. It outlasts the connection that it ends.
    pub refetch_pause: Duration,
    last_route: u64,
    last_tag: u64,
}

impl Links {
    /// Tags start anywhere, so that a recorded answer fits no packet of a later run.
    pub fn new(first_tag: u32) -> Self {
        let (neighbours, holders, routes, refetch_pause) = Default::default();
        Self {
            neighbours,
            holders,
            routes,
            refetch_pause,
            last_route: 1 << 63,
            last_tag: first_tag.into(),
        }
    }

    pub fn new_route(&mut self, holder: LinkId, peer: PeerId) -> LinkId {
        self.last_route += 1;
        self.routes.insert(LinkId(self.last_route), (holder, peer));
        LinkId(self.last_route)
    }

    pub fn new_tag(&mut self) -> u64 {
        self.last_tag += 1;
        self.last_tag
    }

    pub fn direct_to(&self, peer: Address) -> impl Iterator<Item = LinkId> {
        let direct = self.neighbours.iter().filter(move |(_, it)| it.device() == Some(peer));
        direct.map(|(&link, _)| link)
    }
}

impl Node {
    pub(super) fn on_link_up(&mut self, link: LinkId, info: LinkInfo) {
        self.on_link_down(link);
        let address = self.state.peers.get(&info.peer).map(|peer| peer.address);
        let Some(address) = address.filter(|&address| address != self.address()) else { return };
        let challenge = u64::from_be_bytes(self.device.random());
        let greeting = Some(Greeting { challenge, pause: Duration::ZERO, cost: info.cost });
        let end = End::Device { address, greeting };
        self.links.neighbours.insert(link, Neighbour::new(end));
        // The dearest of all for now, so that an impostor draws nothing away from a way that works.
        self.pass(courier::Input::LinkUp(link, LinkInfo { cost: u32::MAX, ..info }));
        self.greet(link);
        if self.state.seeking.contains(&info.peer) {
            self.ask_for_keys(info.peer, link);
        } else if self.is_guest() {
            self.resume_seeking(info.peer);
        }
        self.state.to_offer = true;
    }

    pub(super) fn on_relay_up(&mut self, link: LinkId, name: &str) {
        self.on_link_down(link);
        let relay = Relay { name: name.to_ascii_lowercase(), ..Relay::default() };
        self.links.neighbours.insert(link, Neighbour::new(End::Relay(relay)));
    }

    pub(super) fn on_link_down(&mut self, link: LinkId) {
        if FULL {
            self.forget_holder(link);
        }
        let device = self.links.neighbours.remove(&link).and_then(|it| it.device());
        if let Some(peer) = device.and_then(|it| self.state.peers.get_mut(&it.peer())) {
            // The next link may bring another date.
            peer.request = None;
        }
        self.timers.set(Timer::Greet(link), None);
        self.pass(courier::Input::LinkDown(link));
    }

    fn forget_holder(&mut self, link: LinkId) {
        self.close_routes(link, |_, _| true);
        self.links.holders.remove(&link);
        // The host may give the same id to its next connection.
        self.state
            .after_commit
            .retain(|it| !matches!(it, Output::Transmit { link: on, .. } if *on == link));
        self.state.mail_answers.retain(|&(on, _)| on != link);
        self.state.waiting.values_mut().for_each(|frames| frames.retain(|&(on, _)| on != link));
        for timer in [Timer::Refetch, Timer::Restock, Timer::Offers] {
            self.timers.set(timer(link), None);
        }
    }

    /// After a failed commit. A relay gives mail again only to a new connection.
    pub(super) fn start_links_afresh(&mut self) {
        for link in self.links.neighbours.keys().copied().collect::<Vec<_>>() {
            self.close_routes(link, |_, _| true);
            match self.links.neighbours.get_mut(&link) {
                Some(neighbour) if neighbour.device().is_some() => {
                    (neighbour.offers, neighbour.next_parcel) = (Unanswered::default(), 0);
                }
                _ => self.hang_up(link),
            }
        }
    }

    pub(super) fn hang_up(&mut self, link: LinkId) {
        self.on_link_down(link);
        self.state.after_commit.push_back(Output::HangUp(link));
    }

    pub(super) fn say(&mut self, link: LinkId, hop: Hop) {
        let is_bulk = matches!(hop, Hop::Deposit { .. } | Hop::Mail { .. } | Hop::Forward { .. });
        self.say_in_turn(link, hop, is_bulk);
    }

    /// Bulk frames keep their order, and let the others pass.
    pub(super) fn say_in_turn(&mut self, link: LinkId, hop: Hop, is_bulk: bool) {
        let Some(neighbour) = self.links.neighbours.get(&link) else { return };
        let Some(device) = neighbour.device() else {
            let to_relay = FULL.then(|| Output::Transmit { link, packet: hop.encode() });
            return self.state.after_commit.extend(to_relay);
        };
        let Some(peer) = self.state.peers.get(&device.peer()) else { return };
        let letter = peer.letter(Vec::new(), Body::Hop(hop));
        if is_bulk { self.courier.post_bulk(link, letter) } else { self.courier.post(link, letter) }
    }

    /// Says hello, and again later unless it is answered.
    pub(super) fn greet(&mut self, link: LinkId) {
        let end = self.links.neighbours.get_mut(&link).map(|neighbour| &mut neighbour.end);
        let Some(End::Device { greeting: Some(greeting), .. }) = end else { return };
        let pause = self.config.lengthen(&mut greeting.pause, self.config.delivery.max_backoff);
        let challenge = greeting.challenge;
        self.set_timer(Timer::Greet(link), pause);
        self.say_hello(link, false, challenge);
    }

    pub(super) fn on_hello(&mut self, link: LinkId, is_answer: bool, challenge: u64) {
        if !is_answer {
            return self.say_hello(link, true, challenge);
        }
        let Some(End::Device { greeting, .. }) = self.end(link) else { return };
        let answered = greeting.take_if(|it| it.challenge == challenge);
        if let Some(Greeting { cost, .. }) = answered {
            self.timers.set(Timer::Greet(link), None);
            self.pass(courier::Input::LinkCosts(link, cost));
        }
    }

    pub(super) fn remember_package(&mut self, from: Address, package: &[u8]) {
        let now = self.time();
        let Some(peer) = self.state.peers.get_mut(&from.peer()) else { return };
        let is_new = peer.kept.last_resort.as_ref().is_none_or(|known| known != package);
        if is_new && KeyPackage::read_valid(package, from, now).is_ok() {
            peer.kept.last_resort = Some(package.to_vec().into());
            self.state.changed.insert(Record::Peer(from.peer()));
        }
    }

    fn say_hello(&mut self, link: LinkId, is_answer: bool, challenge: u64) {
        let now = self.time();
        if let Ok(package) = self.state.keyring.last_resort(&self.device, now) {
            let (carries, last_resort) = (self.config.carry.is_some(), package.as_bytes());
            self.say(link, Hop::Hello { is_answer, challenge, carries, last_resort });
        }
    }

    pub(super) fn end(&mut self, link: LinkId) -> Option<&mut End> {
        self.links.neighbours.get_mut(&link).map(|neighbour| &mut neighbour.end)
    }
}
