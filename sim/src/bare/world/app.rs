//! An app that makes every call there is, and reads what it is given in its own time.

use anyhow::{Result, ensure};
use reprise_courier::{Answer, AnswerError, MessageId, PeerId, Reservation};

use super::{Era, World, sending::Room};
use crate::bare::{Dice, Seen, model::Call, plan::peer_id};

pub struct App {
    pub reservations: Vec<Room>,
    /// A send that is rolled back gives its room back, so in the end these are released too.
    pub spent: Vec<Reservation>,
    /// In one turn of this many, it looks at what is waiting for it.
    sloth: u32,
}

impl App {
    pub fn draw(dice: &mut Dice) -> Self {
        Self { reservations: Vec::new(), spent: Vec::new(), sloth: dice.pick(&[1, 1, 2, 4, 20]) }
    }

    /// Takes every reservation that the engine may still have.
    pub fn give_up_reservations(&mut self) -> Vec<Reservation> {
        let unused = self.reservations.drain(..).map(|room| room.reservation);
        unused.chain(self.spent.drain(..)).collect()
    }

    /// A failed commit may take reservations with it.
    pub fn doubt_reservations(&mut self) {
        self.reservations.iter_mut().for_each(|room| room.certain = false);
    }
}

impl World {
    pub(super) fn take_turn(&mut self, node: usize) -> Result<()> {
        self.tick(node);
        if self.dice.one_in(self.nodes[node].app.sloth) {
            self.deal_with_waiting(node)?;
        }
        let pending = self.dice.any(self.nodes[node].courier.outbox().map(|pending| pending.id));
        match (self.dice.rng.u8(..16), pending) {
            (0, Some(id)) => self.cancel(node, id)?,
            (1..=4, Some(id)) => self.unseal(node, id.peer()),
            (5, _) => self.reserve_or_release(node),
            (6..=8, _) => {}
            _ => self.send_some(node)?,
        }
        Ok(())
    }

    pub(super) fn deal_with_everything(&mut self, node: usize) -> Result<()> {
        let state = &mut self.nodes[node];
        state.app.give_up_reservations().into_iter().for_each(|room| state.courier.release(room));
        self.deal_with_waiting(node)
    }

    fn deal_with_waiting(&mut self, node: usize) -> Result<()> {
        let (courier, unsealed) = (&self.nodes[node].courier, self.unsealed(node));
        let mut chosen = |_: &MessageId| self.era != Era::Faults || !self.dice.one_in(4);
        let unsealed: Vec<_> = unsealed.into_iter().filter(&mut chosen).collect();
        let messages: Vec<_> = courier.inbox().map(|read| read.id).filter(&mut chosen).collect();
        let events: Vec<_> = courier.settled().map(|event| event.id).filter(&mut chosen).collect();
        unsealed.into_iter().try_for_each(|id| self.seal(node, id))?;
        messages.into_iter().try_for_each(|id| self.take(node, id))?;
        events.into_iter().try_for_each(|id| self.confirm_event(node, id))
    }

    fn take(&mut self, node: usize, id: MessageId) -> Result<()> {
        let courier = &mut self.nodes[node].courier;
        if self.era != Era::Closing && self.dice.one_in(2) {
            let answer = self.dice.pick(&[Answer::Accept, Answer::Reject])(self.dice.bytes(24));
            let result = courier.answer(id, answer.clone());
            if result != Err(AnswerError::NotAwaited) {
                self.called(node, id, Call::Take(answer));
                return Ok(result?);
            }
        }
        ensure!(courier.confirm(id), "{id:?} is listed, and cannot be confirmed");
        self.called(node, id, Call::Take(Answer::Accept(Vec::new())));
        Ok(())
    }

    fn confirm_event(&mut self, node: usize, id: MessageId) -> Result<()> {
        let courier = &mut self.nodes[node].courier;
        ensure!(!courier.cancel(id), "{id:?} has settled, and can be cancelled");
        ensure!(courier.confirm_settled(id), "the event of {id:?} cannot be confirmed");
        self.called(node, id, Call::ConfirmEvent);
        Ok(())
    }

    fn cancel(&mut self, node: usize, id: MessageId) -> Result<()> {
        ensure!(self.nodes[node].courier.cancel(id), "{id:?} is pending, and cannot be cancelled");
        self.called(node, id, Call::Cancel);
        Ok(())
    }

    fn seal(&mut self, node: usize, id: MessageId) -> Result<()> {
        let sealed = self.dice.bytes(self.plan.configs[node].max_message_bytes.min(40) as usize);
        ensure!(self.nodes[node].courier.seal(id, sealed.clone())?, "{id:?} cannot be sealed");
        self.dice.tally.saw(Seen::Sealed);
        self.called(node, id, Call::Seal(sealed));
        Ok(())
    }

    fn unseal(&mut self, node: usize, peer: PeerId) {
        let before = self.unsealed(node);
        self.nodes[node].courier.unseal(peer, |sealed| sealed.len() % 2 == 0);
        for id in self.unsealed(node).into_iter().filter(|id| !before.contains(id)) {
            self.dice.tally.saw(Seen::Unsealed);
            self.called(node, id, Call::Unseal);
        }
    }

    fn unsealed(&self, node: usize) -> Vec<MessageId> {
        let peers = (0..self.nodes.len()).map(peer_id);
        peers.flat_map(|peer| self.nodes[node].courier.unsealed(peer)).map(|(id, _)| id).collect()
    }

    fn called(&mut self, node: usize, id: MessageId, call: Call) {
        trace!(self, node, "    app: {call:02x?} {id:?}");
        self.model.stage(node, id, call);
    }
}
