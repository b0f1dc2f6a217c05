//! From a packet to whatever it concerns. Nothing is believed until its envelope has been opened.

use reprise_courier::{LinkId, PeerId, Unkept};
use reprise_seal::{Address, Refusal};

use super::Node;
use crate::{
    FULL, Named,
    hop::{Hop, NotHeld},
    wire::{Body, Letter, decode},
};

/// Twice what a letter of ours can have, so that one packet cannot ask for endless checking.
const MAX_CONTROLS: usize = 8;
/// Four times the Welcome of a conversation.
const MAX_CONTROL_BYTES: usize = 4 << 10;
/// More than any holder sends unanswered.
const MAX_WAITING_FRAMES: usize = 1_024;

impl Node {
    pub(super) fn on_packet(&mut self, link: LinkId, packet: &[u8]) {
        let Some(neighbour) = self.links.neighbours.get(&link) else { return };
        let Some(from) = neighbour.device() else {
            return match FULL.then(|| Hop::decode(packet)) {
                Some(Ok(hop)) => self.on_hop(link, hop),
                Some(Err(_)) => self.hang_up(link),
                None => {}
            };
        };
        if let Some(envelope) = self.courier.reassemble(link, packet) {
            self.on_envelope(from, &envelope, Way::Direct(link));
        }
    }

    pub(super) fn resume_waiting(&mut self, peer: PeerId) {
        for (link, frame) in self.state.waiting.remove(&peer).unwrap_or_default() {
            if let Ok(hop) = Hop::decode(&frame) {
                self.on_hop(link, hop);
            }
        }
    }

    /// Returns why the frame in it must come again, if it must.
    pub(super) fn on_envelope(
        &mut self,
        from: Address,
        envelope: &[u8],
        way: Way,
    ) -> Option<Unkept> {
        let opened = self.state.peers.get(&from.peer())?.envelope.open(envelope);
        let read = opened.and_then(|letter| self.on_letter(from, decode(&letter)?, way));
        read.inspect_err(|&why| self.refuse(from, why)).ok()?
    }

    fn on_letter(
        &mut self,
        from: Address,
        letter: Letter,
        way: Way,
    ) -> Result<Option<Unkept>, Refusal> {
        let is_too_long = letter.controls.iter().any(|it| it.body.len() > MAX_CONTROL_BYTES);
        if letter.controls.len() > MAX_CONTROLS || is_too_long {
            return Err(Refusal::Malformed);
        }
        let link = match way {
            Way::Direct(link) => Some(link),
            Way::Through(holder) => FULL.then(|| self.open_route(holder, from.peer())).flatten(),
        };
        let Some(link) = link else { return Ok(None) };
        letter.controls.iter().for_each(|control| self.on_control(from, link, control));
        let mut unkept = None;
        match (letter.body, way) {
            (Body::Courier(frame), _) => {
                unkept = self.on_frame(from, link, frame);
                self.read_notes();
            }
            (Body::Hop(hop), Way::Direct(_)) => self.on_hop(link, hop),
            (Body::Hop(_), Way::Through(_)) | (Body::Nothing, _) => {}
        }
        self.state.to_tend.insert(from.peer());
        Ok(unkept)
    }

    fn on_hop(&mut self, link: LinkId, hop: Hop) {
        let Some(neighbour) = self.links.neighbours.get(&link).map(|it| it.device()) else {
            return;
        };
        let uses_carriers = FULL && self.config.uses_carriers;
        if let (Hop::Hello { is_answer, challenge, carries, last_resort }, Some(from)) =
            (&hop, neighbour)
        {
            self.on_hello(link, *is_answer, *challenge);
            if !self.is_guest() {
                self.remember_package(from, last_resort);
            }
            if *carries && uses_carriers {
                self.on_holder(link);
            }
        } else if uses_carriers || (FULL && neighbour.is_none()) {
            self.on_holders_hop(link, neighbour, hop);
        }
    }

    fn on_holders_hop(&mut self, link: LinkId, neighbour: Option<Address>, hop: Hop) {
        let needed = match hop {
            Hop::Mail { from, .. } => Some(from),
            Hop::Claim { of } if neighbour.is_some() && self.config.carry.is_some() => Some(of),
            _ => None,
        };
        if let Some(peer) = needed.map(Named::peer).filter(|&peer| !self.require(peer)) {
            let waiting = self.state.waiting.entry(peer).or_default();
            return waiting
                .extend((waiting.len() < MAX_WAITING_FRAMES).then(|| (link, hop.encode())));
        }
        match (hop, neighbour) {
            (Hop::Mail { tag, from, packet }, _) => self.on_mail(link, tag, from, packet),
            (Hop::Took { tag }, _) => self.on_answer(link, tag, None),
            (Hop::Refused { tag, why }, _) => self.on_answer(link, tag, Some(why)),
            (Hop::Claimed { of, package }, _) => self.on_claimed(link, of, package),
            (Hop::Challenge(challenge), None) => self.log_in(link, &challenge),
            (Hop::Stock { one_time, last_resort }, None) => {
                self.on_stock(link, one_time, last_resort)
            }
            (Hop::Claim { of }, Some(_)) => self.on_claim(link, of),
            (hop, Some(from)) => self.on_asked_to_carry(link, from, &hop),
            (_, None) => self.hang_up(link),
        }
    }

    fn on_answer(&mut self, link: LinkId, tag: u64, refusal: Option<NotHeld>) {
        if !self.on_deposit_answered(link, tag, refusal) {
            self.on_offer_answered(link, tag, refusal.is_none());
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Way {
    Direct(LinkId),
    Through(LinkId),
}
