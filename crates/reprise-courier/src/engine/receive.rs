//! From packets to frames, and from a frame to whatever it concerns.

use super::{Courier, Opening, sealing::Open};
use crate::{
    FULL, LinkId, MessageId, codec,
    wire::{Arrival, Frame, Malformed, Reply},
};

/// Why a message or a chunk was not kept, and must be sent again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unkept {
    /// The inbox or the store is full.
    NoRoom,
    /// Something that goes before it is missing.
    OutOfTurn,
}

impl Courier {
    pub(super) fn on_packet(&mut self, id: LinkId, packet: &[u8]) -> Result<(), Malformed> {
        let max_frame = self.max_frame_bytes();
        let Some(link) = self.links.get_mut(id) else { return Ok(()) };
        let peer = link.info.peer;
        match link.reassembly.add(packet, max_frame)? {
            Arrival::Frame(frame) => {
                self.on_frame(id, &frame, &mut |_, payload| Opening::Opened(payload.into()))?;
            }
            Arrival::Incomplete => {}
            Arrival::TooLarge(start) => {
                let number = Frame::message_starting(&start).ok_or(Malformed)?;
                self.reply(MessageId { peer, number }, Reply::TooLarge);
            }
        }
        Ok(())
    }

    pub(super) fn on_frame(
        &mut self,
        link: LinkId,
        bytes: &[u8],
        open: Open,
    ) -> Result<Option<Unkept>, Malformed> {
        let (frame, serial, now) = (Frame::decode(bytes)?, self.serial(), self.clock.now());
        let Some(link) = self.links.get_mut(link) else { return Ok(None) };
        let (peer, poured) = (link.info.peer, link.holder.is_some());
        link.last_heard = Some(serial);
        // Not for a settled message, or a recorded reply could keep a dead link in favour.
        if let Frame::Reply { number, .. } = frame
            && self.state.outbox.get(MessageId { peer, number }).is_some()
        {
            link.suspect_until = now;
        }
        if !self.is_loaded(peer) {
            return Ok(None);
        }
        let mut unkept = None;
        let id = |number| MessageId { peer, number };
        match frame {
            Frame::Message { number, above_floor, kind, payload } => {
                unkept = self.on_message(id(number), number.seq - above_floor, kind, payload, open);
            }
            Frame::Reply { number, reply } => self.on_reply(id(number), reply),
            Frame::Chunk { .. } if !FULL => {}
            Frame::Chunk { number, index, bytes } => {
                unkept = self.on_chunk(id(number), index, bytes, poured)?;
            }
            Frame::Room => self.on_room(peer),
        }
        self.turned_away += u64::from(unkept == Some(Unkept::NoRoom));
        Ok(unkept)
    }

    /// The longest frame that is put together from fragments. A chunk always fits.
    pub(super) fn max_frame_bytes(&self) -> usize {
        self.max_sealed_bytes().max(u16::MAX.into())
            + codec::MAX_OVERHEAD
            + codec::MAX_WRAP_OVERHEAD
    }
}
