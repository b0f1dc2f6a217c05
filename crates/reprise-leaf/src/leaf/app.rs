//! The firmware's calls.

use alloc::vec::Vec;
use core::time::Duration;

use reprise_courier::{
    Answer, Message, MessageId, Pending, Reservation, SendError, Status, store::Store,
};
use reprise_node::{Named, Received, Settled, Stats};
use reprise_seal::{Address, Refusal, Time};

use super::Leaf;
use crate::{Error, Link, Rebuff, wire::Word};

type Result<T, S> = core::result::Result<T, Error<<S as Store>::Error>>;

impl<S: Store, L: Link> Leaf<S, L> {
    /// What its phones write to.
    pub fn address(&self) -> Address {
        self.label.address()
    }

    /// The phones that are paired with it, from the first.
    pub fn phones(&self) -> impl Iterator<Item = Address> {
        self.phones.iter().map(|phone| phone.address)
    }

    /// The one that it is talking to.
    pub fn connected(&self) -> Option<Address> {
        self.connection.as_ref().filter(|it| !it.awaits_welcome).map(|it| it.phone)
    }

    /// Queues a message for a paired phone. It leaves only sealed, and will have exactly one
    /// [terminal event](Self::settled). After any error but [`Error::InDoubt`] it will never go out.
    pub fn send(
        &mut self,
        uptime: Duration,
        to: Address,
        message: Message,
    ) -> Result<MessageId, S> {
        self.advance(uptime);
        // On their own, so that writes which make room do not share the fate of one that needs it.
        self.change(|_| Ok(()))?;
        self.bond_with(to).ok_or(SendError::UnknownRecipient)?;
        self.load(to).map_err(Error::Store)?;
        let id = self.node.send(self.now, to.peer(), message)?;
        match self.flush() {
            Err(error) if self.must_restore => Err(Error::InDoubt(error)),
            Err(error) if self.node.status(id).is_none() => Err(Error::Store(error)),
            _ => Ok(id),
        }
    }

    /// Sets aside room in the outbox for one message of up to `bytes`, to be sent with
    /// [`Message::into_room`].
    pub fn reserve(&mut self, bytes: u64) -> Result<Reservation, S> {
        self.change(|leaf| Ok(leaf.node.reserve(leaf.now, bytes)?))
    }

    /// Gives up room that was not used.
    pub fn release(&mut self, reservation: Reservation) {
        self.node.release(reservation);
    }

    /// Gives a message up, which is its terminal event. False if it has already settled.
    pub fn cancel(&mut self, id: MessageId) -> Result<bool, S> {
        self.change(|leaf| Ok(leaf.node.cancel(id)))
    }

    /// Where a message stands. `None` once its terminal event is confirmed.
    pub fn status(&self, id: MessageId) -> Option<Status> {
        self.node.status(id)
    }

    /// Every message that is not settled.
    pub fn outbox(&self) -> impl Iterator<Item = Pending> {
        self.node.outbox()
    }

    /// The terminal events that are not confirmed, oldest first. They outlast a power cut.
    pub fn settled(&self) -> impl Iterator<Item = Settled> {
        self.node.settled()
    }

    /// Deletes a terminal event that the firmware has dealt with. Doing it twice is harmless.
    pub fn confirm_settled(&mut self, id: MessageId) -> Result<(), S> {
        self.change(|leaf| Ok(leaf.node.confirm_settled(id))).map(drop)
    }

    /// The messages that are not confirmed: by priority, then in order. They outlast a power cut.
    pub fn inbox(&self) -> impl Iterator<Item = Received> {
        self.node.inbox()
    }

    /// Deletes a message that the firmware has dealt with. Doing it twice is harmless.
    pub fn confirm(&mut self, id: MessageId) -> Result<(), S> {
        self.change(|leaf| Ok(leaf.node.confirm(id))).map(drop)
    }

    /// Confirms a message, and tells its sender, which waits for that under
    /// [`Acknowledge::WhenAnswered`](reprise_courier::Acknowledge::WhenAnswered).
    pub fn answer(&mut self, id: MessageId, answer: Answer) -> Result<(), S> {
        self.change(|leaf| Ok(leaf.node.answer(id, answer)?))
    }

    /// What it was last told, and the time that has passed since. Until it is told after a boot, it
    /// counts from the floor that it has stored.
    pub fn date(&self) -> Time {
        self.calendar.date(self.now)
    }

    /// Tells it the date, from a clock of the firmware's. One below the stored floor is refused.
    pub fn set_date(&mut self, uptime: Duration, date: Time) -> Result<(), S> {
        self.advance(uptime);
        self.change(|leaf| Ok(leaf.tell_date(date)?))
    }

    /// Forgets a phone and its keys. What was pending for it is cancelled, and what it had sent stays
    /// in the inbox. The phone is told now, or when it next connects.
    pub fn unpair(&mut self, phone: Address) -> Result<(), S> {
        let is_there = self.connection.as_ref().is_some_and(|it| it.phone == phone);
        self.part_with(is_there, |leaf| match leaf.bond_with(phone) {
            Some(_) => leaf.forget(phone),
            None => Ok(()),
        })
    }

    /// Unpairs every phone, and deletes the inbox, the date and every key, in one commit. It keeps
    /// its address and its label, and the terminal events until they are confirmed.
    pub fn reset(&mut self) -> Result<(), S> {
        self.part_with(true, |leaf| {
            for id in leaf.node.inbox().map(|message| message.id).collect::<Vec<_>>() {
                leaf.node.confirm(id);
            }
            // A read that failed between two would leave half a reset.
            let phones: Vec<_> = leaf.phones().collect();
            phones.iter().try_for_each(|&phone| leaf.load(phone))?;
            phones.iter().try_for_each(|&phone| leaf.forget(phone))?;
            leaf.node.withdraw_key_packages();
            leaf.calendar.overrule(Time::default(), leaf.now);
            leaf.has_changed = true;
            Ok(())
        })
    }

    /// The id of its conversation with the connected phone, which changes with their keys.
    pub fn conversation(&mut self) -> Option<Vec<u8>> {
        self.node.conversation_with(self.connected()?)
    }

    /// What it holds, and what it has dropped.
    pub fn stats(&self) -> Stats {
        self.node.stats()
    }

    /// Why it last refused a frame, if it has since this was called.
    pub fn take_refusal(&mut self) -> Option<Refusal> {
        self.last_refusal.take()
    }

    pub(super) fn tell_date(&mut self, date: Time) -> core::result::Result<(), Rebuff> {
        self.has_changed |= self.calendar.tell(date, self.now)?;
        self.node.set_date(date);
        Ok(())
    }

    /// The phone on the link is told only once it is true.
    fn part_with(
        &mut self,
        ends_connection: bool,
        forget: impl FnOnce(&mut Self) -> core::result::Result<(), S::Error>,
    ) -> Result<(), S> {
        let connection = self.connection.as_ref().filter(|_| ends_connection);
        let farewell = connection.map(|it| it.tunnel.wrap(&Word::Rebuffed(Rebuff::NotPaired)));
        self.change(|leaf| forget(leaf).map_err(Error::Store))?;
        farewell.into_iter().for_each(|frame| self.transmit(frame));
        Ok(())
    }

    fn change<T>(&mut self, change: impl FnOnce(&mut Self) -> Result<T, S>) -> Result<T, S> {
        self.recover().map_err(Error::Store)?;
        let changed = change(self)?;
        self.flush().map(|()| changed).map_err(Error::Store)
    }
}
