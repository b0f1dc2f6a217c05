//! Carrying packets for others: to their recipient when it is met, and to a few more carriers.

use alloc::vec::Vec;
use core::time::Duration;

use reprise_courier::LinkId;
use reprise_seal::Address;

use super::Node;
use crate::{
    Carrying, Notice,
    holder::{Parcel, Unanswered},
    hop::{Hop, NotHeld},
    records::Record,
    timers::Timer,
};

impl Node {
    pub(super) fn on_asked_to_carry(&mut self, link: LinkId, brought_by: Address, hop: &Hop) {
        let (tag, from, to, carriers_left, lifetime_s, packet) = match *hop {
            Hop::Deposit { tag, to, lifetime_s, packet } => {
                (tag, brought_by, to, u8::MAX, lifetime_s, packet)
            }
            Hop::Forward { tag, from, to, carriers_left, lifetime_s, packet } => {
                (tag, from, to, carriers_left, lifetime_s, packet)
            }
            _ => return,
        };
        let now = self.courier.steady_time();
        let willing = self
            .config
            .carry
            .filter(|_| self.courier.cramped_until().is_none() && to != self.address());
        let taken = willing.ok_or(NotHeld::Unavailable).and_then(|carry| {
            let parcel = Parcel {
                from,
                to,
                brought_by,
                carriers_left: carriers_left.min(carry.hops),
                expires: now.after(Duration::from_secs(lifetime_s.into()).min(carry.lifetime)),
                passed_to: Vec::new(),
                packet: packet.into(),
            };
            self.state.cargo.take(parcel, carry.room)
        });
        match taken {
            Ok(serial) => {
                serial.into_iter().for_each(|serial| self.note_parcel(serial, Carrying::Took));
                self.state.to_offer = true;
                self.say(link, Hop::Took { tag });
            }
            Err(why) => {
                self.notify(Notice::Carrying(Carrying::Refused));
                self.say(link, Hop::Refused { tag, why });
            }
        }
    }

    pub(super) fn offer_cargo(&mut self) {
        if self.state.cargo.used().count > 0 {
            for link in self.links.neighbours.keys().copied().collect::<Vec<_>>() {
                while self.offer_next(link).is_some() {}
            }
        }
    }

    fn offer_next(&mut self, link: LinkId) -> Option<()> {
        let (tag, now) = (self.links.new_tag(), self.courier.steady_time());
        let neighbour = self.links.neighbours.get_mut(&link).filter(|it| !it.offers.is_full())?;
        let (device, carries) = (neighbour.device()?, self.links.holders.contains(&link));
        let cargo = &self.state.cargo;
        let next = cargo.starting_at(neighbour.next_parcel).find(|&(serial, parcel)| {
            let is_wanted = parcel.to == device || (carries && parcel.may_pass_to(device));
            is_wanted && now < parcel.expires && neighbour.offers.iter().all(|&it| it != serial)
        });
        neighbour.next_parcel = next.map_or(cargo.next_serial(), |(serial, _)| serial + 1);
        let (serial, &Parcel { from, to, carriers_left, expires, ref packet, .. }) = next?;

        neighbour.offers.add(tag, serial, packet, now);
        let (deadline, packet) = (
            neighbour.offers.deadline(self.config.delivery.ack_timeout + neighbour.offer_pause),
            &packet.clone(),
        );
        self.timers.set(Timer::Offers(link), deadline);
        let lifetime_s = expires.since(now).as_secs().try_into().unwrap_or(u32::MAX);
        let hop = if to == device {
            Hop::Mail { tag, from, packet }
        } else {
            Hop::Forward { tag, from, to, carriers_left: carriers_left - 1, lifetime_s, packet }
        };
        self.say(link, hop);
        Some(())
    }

    pub(super) fn on_offer_answered(&mut self, link: LinkId, tag: u64, taken: bool) -> Option<()> {
        let neighbour = self.links.neighbours.get_mut(&link)?;
        let (serial, by) =
            (neighbour.offers.take(tag, self.courier.steady_time())?, neighbour.device()?);
        neighbour.offer_pause = Duration::ZERO;
        let deadline = neighbour.offers.deadline(self.config.delivery.ack_timeout);
        self.timers.set(Timer::Offers(link), deadline);
        self.state.to_offer = true;

        let parcel = self.state.cargo.get(serial).filter(|_| taken)?;
        if parcel.to == by {
            self.state.cargo.remove(serial);
            self.note_parcel(serial, Carrying::HandedOver);
        } else {
            self.state.cargo.note_passed(serial, by);
            self.note_parcel(serial, Carrying::PassedOn);
        }
        Some(())
    }

    pub(super) fn on_offers_lost(&mut self, link: LinkId) {
        if let Some(neighbour) = self.links.neighbours.get_mut(&link) {
            (neighbour.offers, neighbour.next_parcel) = (Unanswered::default(), 0);
            self.config.lengthen(&mut neighbour.offer_pause, self.config.delivery.max_backoff);
            self.state.to_offer = true;
        }
    }

    /// After a failed commit all of it goes, since the disk may be full and our own messages come
    /// first. Its senders still have it.
    pub(super) fn drop_expired_cargo(&mut self) {
        let now = self.courier.steady_time();
        let keeps_any = self.config.carry.is_some() && self.courier.cramped_until().is_none();
        let dropped =
            self.state.cargo.starting_at(0).filter(|(_, it)| !keeps_any || it.expires <= now);
        for serial in dropped.map(|(serial, _)| serial).collect::<Vec<_>>() {
            self.state.cargo.remove(serial);
            self.note_parcel(serial, Carrying::Dropped);
        }
    }

    fn note_parcel(&mut self, serial: u64, what: Carrying) {
        self.state.changed.insert(Record::Parcel(serial));
        self.notify(Notice::Carrying(what));
    }
}
