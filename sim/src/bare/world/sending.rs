//! An app's sends, and the room that it reserves for them.

use anyhow::{Result, ensure};
use reprise_courier::{MessageId, Reservation, SendError, store::Store};

use super::{World, host::Node};
use crate::bare::{Seen, letter::Letter, plan::peer_id};

pub struct Room {
    pub reservation: Reservation,
    pub certain: bool,
    bytes: u64,
}

impl World {
    pub(super) fn send_some(&mut self, node: usize) -> Result<()> {
        let to = (node + self.dice.rng.usize(1..self.nodes.len())) % self.nodes.len();
        for _ in 0..self.dice.rng.u32(1..=self.plan.burst) {
            let letter = Letter::draw(&mut self.dice, &self.plan, node);
            let may_use_room = !letter.is_file() && self.dice.one_in(2);
            let fits = |room: &mut Room| may_use_room && letter.payload.len() as u64 <= room.bytes;
            let room = self.nodes[node].app.reservations.pop_if(fits);
            self.send(node, to, letter, room)?;
        }
        Ok(())
    }

    /// Returns the id, unless the send was refused.
    pub(super) fn send(
        &mut self,
        node: usize,
        to: usize,
        mut letter: Letter,
        room: Option<Room>,
    ) -> Result<Option<MessageId>> {
        let result = self.call_send(node, to, &letter, room.as_ref())?;
        letter.pinned |= room.is_some();
        trace!(self, node, "    app: {result:?} for {letter:02x?}");

        let key = letter.key.as_ref();
        let first = key.and_then(|key| self.model.holder_of_key(node, peer_id(to), key));
        let seen = match (first, result) {
            (Some(first), _) => {
                ensure!(result == Ok(first), "the key of {first:?} gave {result:?}");
                Seen::KeyRepeated
            }
            (None, Ok(id)) => {
                self.model.queue(node, id, letter, self.nodes[node].clock)?;
                if room.is_some() { Seen::QueuedInReservedRoom } else { Seen::Queued }
            }
            (None, Err(error)) => {
                ensure!(room.is_none_or(|room| !room.certain), "reserved room failed: {error}");
                Seen::Refused
            }
        };
        self.dice.tally.saw(seen);
        Ok(result.ok())
    }

    fn call_send(
        &mut self,
        node: usize,
        to: usize,
        letter: &Letter,
        room: Option<&Room>,
    ) -> Result<Result<MessageId, SendError>> {
        let Node { courier, store, clock, app, .. } = &mut self.nodes[node];
        store.load_into(courier, peer_id(to))?;
        let mut message = letter.to_message();
        if let Some(room) = room {
            message = message.into_room(room.reservation);
            app.spent.push(room.reservation);
        }
        let result = courier.send(clock.now(), peer_id(to), message);
        if let Some(attached) = letter.attachment.as_ref().filter(|_| result.is_ok()) {
            store.blobs.insert(attached.file.blob, attached.bytes.clone());
        }
        Ok(result)
    }

    pub(super) fn reserve_or_release(&mut self, node: usize) {
        let Node { courier, app, clock, .. } = &mut self.nodes[node];
        if let Some(room) = app.reservations.pop_if(|_| self.dice.one_in(2)) {
            return courier.release(room.reservation);
        }
        let bytes = self.dice.rng.u64(8..60);
        let result = courier.reserve(clock.now(), bytes);
        app.reservations.extend(result.map(|reservation| Room {
            reservation,
            bytes,
            certain: true,
        }));
        trace!(self, node, "    app: {result:?} for {bytes} bytes");
    }
}
