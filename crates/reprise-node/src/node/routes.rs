//! Ways to a peer through a holder. The courier sees each as a link, and what it sends on one is
//! deposited.

use alloc::vec::Vec;
use core::time::Duration;

use reprise_courier::{Input, LinkId, LinkInfo, MessageId, PeerId, Status};

use super::Node;
use crate::{
    FULL, Notice,
    holder::{Route, Unanswered},
    hop::{Hop, NotHeld},
    timers::Timer,
};

/// A holder that has no room may have none for days, and each try can cost a whole file.
const MAX_PAUSE: Duration = Duration::from_hours(1);

impl Node {
    /// A neighbour has turned out to hold packets for others.
    pub(super) fn on_holder(&mut self, holder: LinkId) {
        if self.links.holders.insert(holder) {
            self.state.to_tend.extend(self.state.peers.keys());
            for peer in self.state.seeking.clone() {
                self.claim_keys(peer, holder);
            }
            if let Some(neighbour) = self.links.neighbours.get_mut(&holder) {
                (neighbour.next_parcel, self.state.to_offer) = (0, true);
            }
        }
    }

    pub(super) fn open_routes(&mut self, peer: PeerId) {
        if FULL && self.courier.is_sending_to(peer) {
            for holder in self.links.holders.clone() {
                if self.route(holder, peer).is_none() {
                    self.open_route(holder, peer);
                }
            }
        }
    }

    /// The link that the courier knows a route as. A pause is ended.
    pub(super) fn open_route(&mut self, holder: LinkId, peer: PeerId) -> Option<LinkId> {
        if let Some(link) = self.route(holder, peer).and_then(|route| route.link) {
            return Some(link);
        }
        let to = self.state.peers.get(&peer)?.address;
        let neighbour = self.links.neighbours.get(&holder).filter(|it| it.device() != Some(to))?;
        let ((name, cost), link) = (neighbour.as_holder(), self.links.new_route(holder, peer));
        let pause = self.route(holder, peer).map_or(Duration::ZERO, |route| route.pause);
        let route = Route { to, link: Some(link), deposits: Unanswered::default(), pause };
        self.links.neighbours.get_mut(&holder)?.routes.insert(peer, route);
        self.timers.set(Timer::Route(holder, peer), None);
        self.pass(Input::HolderUp(link, LinkInfo { cost, ..LinkInfo::to(peer) }, name));
        Some(link)
    }

    pub(super) fn close_routes(
        &mut self,
        holder: LinkId,
        mut which: impl FnMut(PeerId, &Route) -> bool,
    ) {
        let Some(neighbour) = self.links.neighbours.get_mut(&holder) else { return };
        let closed = neighbour.routes.extract_if(.., |&peer, route| which(peer, route));
        for (peer, route) in closed.collect::<Vec<_>>() {
            self.timers.set(Timer::Route(holder, peer), None);
            route.link.into_iter().for_each(|link| self.take_down(link));
        }
    }

    pub(super) fn close_idle_routes(&mut self) {
        let busy: Vec<_> =
            self.state.peers.keys().copied().filter(|&it| self.courier.is_sending_to(it)).collect();
        for holder in self.links.holders.clone() {
            self.close_routes(holder, |peer, route| {
                busy.binary_search(&peer).is_err() && route.deposits.iter().next().is_none()
            });
        }
    }

    /// Returns whether `link` is a route.
    pub(super) fn deposit_if_routed(
        &mut self,
        link: LinkId,
        packet: &[u8],
        id: Option<MessageId>,
    ) -> bool {
        let Some(&(holder, peer)) = self.links.routes.get(&link) else { return false };
        let lifetime = match id.and_then(|id| self.courier.status(id)) {
            Some(Status::Pending(pending)) => pending.expires_at.since(self.now),
            _ => self.config.delivery.lifetime,
        };
        let lifetime_s = u32::try_from(lifetime.as_secs()).unwrap_or(u32::MAX).saturating_add(1);
        let (tag, now) = (self.links.new_tag(), self.courier.steady_time());
        if let Some(route) = self.route(holder, peer) {
            route.deposits.add(tag, id, packet, now);
            let to = route.to;
            self.say(holder, Hop::Deposit { tag, to, lifetime_s, packet });
            self.pace(holder, peer);
        }
        true
    }

    /// Returns whether the tag was a deposit's.
    pub(super) fn on_deposit_answered(
        &mut self,
        holder: LinkId,
        tag: u64,
        refusal: Option<NotHeld>,
    ) -> bool {
        let (now, neighbour) = (self.courier.steady_time(), self.links.neighbours.get_mut(&holder));
        let mut routes = neighbour.into_iter().flat_map(|neighbour| &mut neighbour.routes);
        let found =
            routes.find_map(|(&peer, route)| Some((route.deposits.take(tag, now)?, peer, &*route)));
        let Some((message, peer, route @ &Route { to, link: Some(link), .. })) = found else {
            return false;
        };
        let has_more = route.deposits.iter().any(|&other| other == message);
        if let Some(why) = refusal {
            self.notify(Notice::NotHeld { peer: to, link: holder, why });
        }
        match message {
            // A file that is too large for the holder must not keep short messages from it.
            Some(id) if refusal.is_some() && id.is_file() => self.pass(Input::NotHeld(link, id)),
            _ if refusal.is_some() => self.pause_route(holder, peer),
            Some(id) if has_more => self.pass(Input::Holding(link, id)),
            Some(id) => {
                self.pass(Input::Held(link, id));
                self.announce_custody(id, holder);
                self.route(holder, peer).into_iter().for_each(|it| it.pause = Duration::ZERO);
            }
            None => {}
        }
        self.pace(holder, peer);
        true
    }

    pub(super) fn on_route_timer(&mut self, holder: LinkId, peer: PeerId) {
        match self.route(holder, peer).map(|route| route.link) {
            Some(Some(_)) => self.pause_route(holder, peer),
            _ if self.open_route(holder, peer).is_some() => {}
            _ => self.close_routes(holder, |to, _| to == peer),
        }
    }

    /// What was on its way goes by another link, or starts again, having used up no attempt.
    fn pause_route(&mut self, holder: LinkId, peer: PeerId) {
        let neighbour = self.links.neighbours.get_mut(&holder);
        let Some(route) = neighbour.and_then(|it| it.routes.get_mut(&peer)) else { return };
        route.deposits = Unanswered::default();
        let (link, pause) = (route.link.take(), self.config.lengthen(&mut route.pause, MAX_PAUSE));
        link.into_iter().for_each(|link| self.take_down(link));
        self.set_timer(Timer::Route(holder, peer), pause);
    }

    fn pace(&mut self, holder: LinkId, peer: PeerId) {
        let timeout = self.config.delivery.ack_timeout;
        let Some(Route { link: Some(link), deposits, .. }) = self.route(holder, peer) else {
            return;
        };
        let input =
            if deposits.is_full() { Input::LinkFull(*link) } else { Input::LinkReady(*link) };
        let deadline = deposits.deadline(timeout);
        self.timers.set(Timer::Route(holder, peer), deadline);
        self.pass(input);
    }

    fn take_down(&mut self, route: LinkId) {
        self.links.routes.remove(&route);
        self.pass(Input::LinkDown(route));
    }

    fn route(&mut self, holder: LinkId, peer: PeerId) -> Option<&mut Route> {
        self.links.neighbours.get_mut(&holder)?.routes.get_mut(&peer)
    }
}
