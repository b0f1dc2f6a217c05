//! Links, and what they do to packets. A direct one loses, repeats, reorders and damages them. A
//! connection to a holder keeps them whole and in order, until it breaks.

use std::fmt;

use anyhow::{Result, ensure};
use reprise_courier::{LinkId, LinkInfo, Mtu};
use reprise_node::{
    Input, Named,
    hop::{Hop, check_login},
    wire::{Body, Letter, decode, encode},
};

use super::{Event, World};
use crate::sealed::{
    Dice, Fault,
    holder::Holder,
    plan::{Adversary, Backbone, MALLORY, Plan, address},
    wiretap::{check_hidden, envelope},
};

pub struct End {
    pub device: usize,
    pub far: Far,
    pub up: bool,
    /// Until then, what it sends is lost and nobody is told.
    pub silent_until: u64,
    /// It never comes up again.
    pub gone: bool,
    /// Whom the link is said to lead to, unless that is a relay.
    pub peer: Option<usize>,
    mtu: Mtu,
    latency: u64,
    full: bool,
    /// How often it has come up. What a holder said on an earlier connection does not arrive.
    connection: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Far {
    End(usize),
    Holder(usize),
    Impostor,
}

#[derive(Clone)]
pub struct Packet {
    bytes: Vec<u8>,
    connection: Option<u32>,
}

pub fn draw(dice: &mut Dice, plan: &Plan) -> (Vec<Holder>, Vec<End>) {
    let (devices, mut holders, mut ends) = (plan.configs.len(), Vec::new(), Vec::new());
    for (a, b) in (0..devices).flat_map(|b| (0..b).map(move |a| (a, b))) {
        let is_backbone =
            plan.backbone == Backbone::Mesh || (plan.backbone, a) == (Backbone::Carrier, 0);
        if is_backbone || dice.one_in(4) {
            let mtu = Mtu::new(dice.pick(&[20, 185, 185, 1_200, usize::MAX, usize::MAX]))
                .expect("20 or more");
            let first = ends.len();
            ends.push(End { mtu, ..End::new(dice, a, Some(b), Far::End(first + 1)) });
            ends.push(End { mtu, ..End::new(dice, b, Some(a), Far::End(first)) });
        }
    }
    if plan.backbone == Backbone::Relay {
        holders.push(Holder::new(dice, devices, true, plan.adversary == Some(Adversary::TheRelay)));
    }
    if let Some(kind @ (Adversary::AnotherRelay | Adversary::Carrier)) = plan.adversary {
        holders.push(Holder::new(dice, devices, kind == Adversary::AnotherRelay, true));
    }
    for device in 0..devices {
        for (at, holder) in holders.iter().enumerate() {
            ends.push(End::new(
                dice,
                device,
                (!holder.is_relay).then_some(MALLORY),
                Far::Holder(at),
            ));
        }
        if plan.adversary.is_some() && dice.one_in(3) {
            let claimed = (device + dice.rng.usize(1..devices)) % devices;
            ends.push(End::new(dice, device, Some(claimed), Far::Impostor));
        }
    }
    (holders, ends)
}

impl End {
    fn new(dice: &mut Dice, device: usize, peer: Option<usize>, far: Far) -> Self {
        let (mtu, latency) = (Mtu::UNLIMITED, dice.pick(&[1, 30, 400]));
        Self {
            device,
            far,
            up: false,
            silent_until: 0,
            gone: false,
            peer,
            mtu,
            latency,
            full: false,
            connection: 0,
        }
    }
}

impl World {
    pub(super) fn ends_of(&self, device: usize) -> Vec<usize> {
        (0..self.ends.len()).filter(|&end| self.ends[end].device == device).collect()
    }

    pub(super) fn bring_up(&mut self, end: usize) -> Result<()> {
        let state = &mut self.ends[end];
        if state.up || state.gone {
            return Ok(());
        }
        (state.up, state.full, state.connection) = (true, false, state.connection + 1);
        let End { device, far, peer, mtu, .. } = *state;
        match peer.map(|peer| address(peer).peer()) {
            Some(peer) => {
                self.load(device, peer)?;
                self.tell(device, Input::LinkUp(link_id(end), LinkInfo { peer, mtu, cost: 0 }));
            }
            None => self.tell(device, Input::RelayUp(link_id(end), &relay_name(far))),
        }
        if let Far::Holder(holder) = far {
            self.ends[end].silent_until = 0;
            self.holders[holder].connect(device);
            self.send_for(holder);
        }
        Ok(())
    }

    pub(super) fn take_down(&mut self, end: usize) {
        let End { device, up: true, .. } = self.ends[end] else { return };
        self.close(end);
        self.tell(device, Input::LinkDown(link_id(end)));
        let outage = if self.dice.one_in(3) { self.up_to(40) } else { self.up_to(3) };
        self.agenda.add(outage, device, Event::LinkUp(end));
    }

    pub(super) fn make_ready(&mut self, end: usize) {
        self.ends[end].full = false;
        self.tell(self.ends[end].device, Input::LinkReady(link_id(end)));
    }

    /// The far end of a crashed device's link may or may not notice.
    pub(super) fn lose_links(&mut self, device: usize) {
        for end in self.ends_of(device) {
            self.close(end);
            if let Far::End(far) = self.ends[end].far
                && self.dice.one_in(2)
            {
                self.agenda.add(0, self.ends[far].device, Event::LinkDown(far));
            }
        }
    }

    pub(super) fn receive(&mut self, end: usize, packet: &Packet) {
        let End { device, up, connection, .. } = self.ends[end];
        if up && packet.connection.is_none_or(|it| it == connection) {
            self.tell(device, Input::Packet(link_id(end), &packet.bytes));
        }
    }

    pub(super) fn transmit(&mut self, sender: usize, link: LinkId, bytes: Vec<u8>) -> Result<()> {
        let end = usize::try_from(link.0)?;
        let End { device, far, up, peer, mtu, full, silent_until, .. } = self.ends[end];
        ensure!(device == sender && up && !full, "it used {link:?}, which cannot take a packet");
        ensure!(bytes.len() <= mtu.get(), "{} bytes are over {mtu:?}", bytes.len());
        self.packets += 1;
        self.listen_in(end, &bytes)?;
        if let Some(peer) = peer {
            self.tape.push((device, peer, Packet { bytes: bytes.clone(), connection: None }));
            if self.dice.strikes(Fault::LinkFull) {
                self.ends[end].full = true;
                self.tell(device, Input::LinkFull(link));
                self.agenda.add(self.dice.rng.u64(..200), device, Event::LinkReady(end));
            }
        }
        match far {
            _ if self.agenda.now() < silent_until => {}
            Far::End(far) => {
                if self.dice.strikes(Fault::PacketRepeated) {
                    self.carry(far, bytes.clone());
                }
                self.carry(far, bytes);
            }
            Far::Holder(holder) => self.hand_to(holder, device, &bytes)?,
            Far::Impostor => {}
        }
        Ok(())
    }

    /// Sends what a holder has said.
    pub(super) fn send_for(&mut self, holder: usize) {
        for (device, mut bytes) in std::mem::take(&mut self.holders[holder].said) {
            let leads_there = |it: &End| (it.device, it.far) == (device, Far::Holder(holder));
            let end = self.ends.iter().position(leads_there).expect("every device has one");
            if !self.holders[holder].is_relay {
                let body = Body::Hop(Hop::decode(&bytes).expect("it has just been encoded"));
                bytes =
                    envelope(MALLORY, device).wrap(&encode(&Letter { controls: Vec::new(), body }));
            }
            let End { latency, connection, silent_until, .. } = self.ends[end];
            if self.agenda.now() >= silent_until {
                let packet = Packet { bytes, connection: Some(connection) };
                self.agenda.add(latency, device, Event::Packet(end, packet));
            }
        }
    }

    fn listen_in(&mut self, end: usize, bytes: &[u8]) -> Result<()> {
        let (End { device, peer, .. }, tally) = (&self.ends[end], &mut self.dice.tally);
        check_hidden(bytes)?;
        match *peer {
            Some(peer) => self.wiretap.on_packet(link_id(end), (*device, peer), bytes, tally)?,
            None => self.wiretap.on_hop(*device, &Hop::decode(bytes)?, tally)?,
        }
        for line in self.wiretap.transcript.iter_mut().flat_map(std::mem::take) {
            trace!(self, device, "    link {end}: {line}");
        }
        Ok(())
    }

    fn hand_to(&mut self, holder: usize, device: usize, bytes: &[u8]) -> Result<()> {
        let letter;
        let hop = if self.holders[holder].is_relay {
            Hop::decode(bytes)?
        } else {
            letter = envelope(MALLORY, device).open(bytes)?;
            let Body::Hop(hop) = decode::<Letter>(&letter)?.body else { return Ok(()) };
            hop
        };
        if let Hop::Login { signature, .. } = &hop {
            let name = relay_name(Far::Holder(holder));
            check_login(address(device), &name, &[device as u8; 32], signature)?;
        }
        let now = self.true_date();
        self.holders[holder].hear(&mut self.dice, now, device, hop);
        self.send_for(holder);
        Ok(())
    }

    fn carry(&mut self, to: usize, mut bytes: Vec<u8>) {
        // Or a frame of fifty fragments would never get across.
        let is_at_risk = self.ends[to].mtu > Mtu::MIN || self.dice.one_in(8);
        if is_at_risk && self.dice.strikes(Fault::PacketLost) {
            return;
        }
        if is_at_risk && self.dice.strikes(Fault::PacketDamaged) {
            self.dice.damage(&mut bytes);
        }
        let mut delay = self.ends[to].latency;
        if is_at_risk && self.dice.strikes(Fault::PacketReordered) {
            delay += self.up_to(3);
        }
        let packet = Packet { bytes, connection: None };
        self.agenda.add(delay, self.ends[to].device, Event::Packet(to, packet));
    }

    fn close(&mut self, end: usize) {
        self.ends[end].up = false;
        if let Far::Holder(holder) = self.ends[end].far {
            self.holders[holder].disconnect(self.ends[end].device);
        }
    }
}

fn link_id(end: usize) -> LinkId {
    LinkId(end as u64)
}

fn relay_name(far: Far) -> String {
    format!("{far:?}:443")
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { device, far, peer, mtu, .. } = self;
        write!(f, "node {} to {:?} at {far:?}, {mtu:?}", device + 1, peer.map(|peer| peer + 1))
    }
}

impl fmt::Debug for Packet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes", self.bytes.len())
    }
}
