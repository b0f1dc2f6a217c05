//! What follows from each thing that a leaf says.

use reprise_courier::{LinkId, LinkInfo};
use reprise_leaf::wire::{Greeting, Hello, Intent, Nonce, Tag, Terms, Tunnel, Word};
use reprise_node::Input;
use reprise_seal::Time;

use super::{
    Wish,
    line::{Connection, Step},
    waiters::News,
};
use crate::{Address, Capacity, Named, Notice, Rebuff, Refusal, host::Host};

/// Far more than a leaf has memory for.
const REASSEMBLY: Capacity = Capacity { count: 64, bytes: 2 << 20 };

impl Host {
    pub(in crate::host) fn on_leaf_packet(&mut self, link: LinkId, packet: &[u8]) -> Option<()> {
        self.health.readable().ok()?;
        let (now, line) = (self.now(), self.leaves.lines.get_mut(&link)?);
        let (leaf, frame) = (line.leaf, line.reassembly.complete(packet, REASSEMBLY)?);
        if let Some(Greeting::Challenge { challenge, connection }) = Greeting::decode(&frame) {
            return self.on_challenge(link, challenge, connection);
        }
        let connection = line.connection.as_mut()?;
        let word = connection.tunnel.open(&frame)?;
        connection.heard_at = now;
        match (Word::decode(&word)?, &mut connection.step) {
            (Word::Packet(envelope), Step::Probe(_)) => self.handle(Input::Packet(link, envelope)),
            (Word::Report(number, report), Step::Probe(asked)) if number == *asked => {
                *asked = asked.wrapping_add(1);
                line.rest(now);
                self.leaves.waiters.hear(leaf, News::Report(report));
            }
            (Word::Admitted { terms, package }, Step::Hello(_)) => {
                self.on_admitted(link, leaf, terms, package);
            }
            (Word::Joined(confirmation), Step::Welcome(_)) => {
                self.on_joined(link, leaf, confirmation);
            }
            (Word::Rebuffed(why), _) => self.on_rebuffed(link, leaf, why),
            _ => {}
        }
        Some(())
    }

    /// Anyone can forge one, which costs a new connection and no more.
    fn on_challenge(&mut self, link: LinkId, challenge: Nonce, leafs_tag: Tag) -> Option<()> {
        let (now, line) = (self.now(), self.leaves.lines.get_mut(&link)?);
        let is_ours = |it: &Connection| it.challenge == challenge || it.tag == leafs_tag;
        if line.connection.as_ref().is_some_and(is_ours) {
            return None;
        }
        let device = self.node.device();
        let intent = match &self.leaves.known.get(&line.leaf)?.wish {
            Wish::Talk => Intent::Talk,
            Wish::Pair(label) => Intent::pair(label, &challenge, device.address()),
            Wish::Unpair => Intent::Unpair,
        };
        let (nonce, phone) = (device.random(), device.address().to_bytes());
        let hello = Hello { challenge, nonce, phone, date: Time(now.0 / 1_000), intent };
        line.connection = Some(Connection {
            challenge,
            tag: hello.tag(),
            tunnel: Tunnel::new(device.identity(), line.leaf, &hello),
            began: now,
            heard_at: now,
            step: Step::Hello(hello.sign(device.identity(), line.leaf).encode()),
        });
        line.hurry();
        self.handle(Input::LinkDown(link));
        Some(())
    }

    fn on_admitted(&mut self, link: LinkId, leaf: Address, terms: Terms, package: &[u8]) {
        let Some(known) = self.leaves.known.get_mut(&leaf) else { return };
        let (before, is_pairing) = (known.terms.replace(terms), known.wish != Wish::Talk);
        if self.load(leaf.peer()).is_err() {
            return self.give_up(link);
        }
        if before != Some(terms) {
            self.save_leaves();
        }
        if before.is_some_and(|before| before.bond != terms.bond) {
            // It would take a second copy for a new message.
            self.cancel_for(leaf, |pending| pending.may_have_arrived);
        }
        if !is_pairing {
            return self.open(link);
        }
        match self.node.invite(leaf, package) {
            Ok(welcome) => self.step(link, |it| Step::Welcome(it.wrap(&Word::Welcome(welcome)))),
            Err(why) => self.refuse(link, leaf, why),
        }
    }

    fn on_joined(&mut self, link: LinkId, leaf: Address, confirmation: &[u8]) {
        if self.load(leaf.peer()).is_err() {
            return self.give_up(link);
        }
        if let Err(why) = self.node.check_joined(leaf, confirmation) {
            return self.refuse(link, leaf, why);
        }
        self.leaves.known.entry(leaf).and_modify(|known| known.wish = Wish::Talk);
        self.save_leaves();
        self.leaves.waiters.hear(leaf, News::Paired);
        self.open(link);
    }

    fn on_rebuffed(&mut self, link: LinkId, leaf: Address, why: Rebuff) {
        self.give_up(link);
        let known = self.leaves.known.get_mut(&leaf);
        match (why, known.filter(|known| known.terms.is_some())) {
            (Rebuff::ClockBehind { .. } | Rebuff::StoreFailed, _) => {}
            (Rebuff::WrongSecret, Some(known)) => {
                known.wish = Wish::Talk;
                self.save_leaves();
            }
            _ => self.forget_leaf(leaf),
        }
        self.leaves.waiters.hear(leaf, News::Rebuffed(why));
    }

    fn open(&mut self, link: LinkId) {
        self.step(link, |_| Step::Probe(0));
        if let Some(&LinkInfo { peer, cost, .. }) = self.leaves.lines.get(&link).map(|it| &it.info)
        {
            self.handle(Input::LinkUp(link, LinkInfo { cost, ..LinkInfo::to(peer) }));
        }
    }

    fn step(&mut self, link: LinkId, next: impl FnOnce(&Tunnel) -> Step) {
        if let Some(line) = self.leaves.lines.get_mut(&link) {
            line.hurry();
            if let Some(connection) = &mut line.connection {
                connection.step = next(&connection.tunnel);
            }
        }
    }

    fn refuse(&mut self, link: LinkId, peer: Address, why: Refusal) {
        self.remote.notices.post(Notice::Refused { peer, why });
        self.give_up(link);
    }

    /// It knocks again after a while.
    fn give_up(&mut self, link: LinkId) {
        let now = self.now();
        if let Some(line) = self.leaves.lines.get_mut(&link) {
            line.hang_up();
            line.rest(now);
        }
        self.handle(Input::LinkDown(link));
    }
}
