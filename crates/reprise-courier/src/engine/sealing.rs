//! For a layer that encrypts. It seals a message's payload once, wraps every frame on its way out,
//! and adds its own records to any batch, so that its keys and the message change together.

use alloc::{borrow::Cow, vec::Vec};

use super::{Courier, Unkept, send::within};
use crate::{
    LinkId, MessageId, PeerId, Pending, SendError, Timestamp, codec,
    outbox::{Phase, Queue, Record, Sealing},
    store::Subject,
    wire::{Arrival, Fragments, Frame},
};

/// What became of the sealed payload of a message that has just arrived.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Opening {
    /// This is stored in its place.
    Opened(Vec<u8>),
    /// Its sender is asked to seal it again.
    KeyGone,
    /// Its sender waits, using up no attempt, until [called back](Courier::call_back).
    Later,
    /// It settles as [`Rejected`](crate::Outcome::Rejected), with these bytes.
    Reject(Vec<u8>),
    /// Nothing is said; the layer will speak for itself.
    Ignore,
}

/// A frame on its way out, before it is cut into packets.
#[derive(Debug)]
pub struct Leaving {
    /// Where it is going.
    pub peer: PeerId,
    /// Whether it has a sealed payload, which replies and chunks do not.
    pub is_message: bool,
    /// The frame.
    pub frame: Vec<u8>,
}

pub(super) type Open<'a> = &'a mut dyn FnMut(MessageId, &[u8]) -> Opening;
pub(super) type Wrap<'a> = &'a mut dyn FnMut(Leaving) -> Vec<u8>;

impl Courier {
    /// A peer's messages that [wait to be sealed](crate::Message::needs_sealing), in the order in
    /// which they will go, with their payloads.
    pub fn unsealed(&self, peer: PeerId) -> impl Iterator<Item = (MessageId, &[u8])> {
        let outbox = &self.state.outbox;
        let ids = outbox.queued(peer, Queue::Unsealed..=Queue::Unsealed);
        ids.filter_map(|id| Some((id, &outbox.get(id)?.payload[..])))
    }

    /// A peer's unsettled messages that are past being sealed.
    pub fn sealed(&self, peer: PeerId) -> impl Iterator<Item = Pending> {
        let outbox = &self.state.outbox;
        outbox.queued(peer, Queue::SEALED).filter_map(|id| Some(self.describe(id, outbox.get(id)?)))
    }

    /// Gives the bytes that every attempt at a message will send. `Ok(false)` if it is not waiting
    /// for them.
    pub fn seal(&mut self, id: MessageId, sealed: Vec<u8>) -> Result<bool, SendError> {
        within(sealed.len() as u64, self.max_sealed_bytes() as u64)?;
        let waiting = |record: &Record| record.sealing == Sealing::Wanted;
        Ok(self.reseal(id, waiting, Sealing::Sealed(sealed)))
    }

    /// Drops the sealed bytes that a peer cannot open. Those messages wait to be sealed again, with
    /// the lifetime that they have left.
    pub fn unseal(&mut self, peer: PeerId, cannot_open: impl Fn(&[u8]) -> bool) {
        let ids: Vec<_> = self.state.outbox.queued(peer, Queue::ALL).collect();
        ids.into_iter().for_each(|id| self.unseal_if(id, &cannot_open));
    }

    /// Tells a peer that was told [`Later`](Opening::Later) to try now.
    pub fn call_back(&mut self, peer: PeerId) {
        self.links.reply(peer, &Frame::Room);
    }

    /// Puts a link's packets together, and gives what was wrapped once it is whole. Its first byte
    /// must be below 0x80.
    pub fn reassemble<'a>(&mut self, link: LinkId, packet: &'a [u8]) -> Option<Cow<'a, [u8]>> {
        let max_frame = self.max_frame_bytes();
        match self.links.get_mut(link)?.reassembly.add(packet, max_frame) {
            Ok(Arrival::Frame(bytes)) => return Some(bytes),
            Ok(Arrival::Incomplete) => {}
            // Who sent it cannot be checked, so it gets no reply.
            Ok(Arrival::TooLarge(_)) | Err(_) => self.malformed += 1,
        }
        None
    }

    /// Takes a frame that has been unwrapped. `open` is called only for a message that is new and
    /// that there is room for, so a duplicate uses up no key. Returns why the frame must come
    /// again, if it must.
    pub fn handle_frame(
        &mut self,
        now: Timestamp,
        link: LinkId,
        frame: &[u8],
        open: &mut dyn FnMut(MessageId, &[u8]) -> Opening,
    ) -> Option<Unkept> {
        self.tell_time(now);
        let handled = self.on_frame(link, frame, open);
        self.malformed += u64::from(handled.is_err());
        handled.ok()?
    }

    /// Sends a short frame of the layer's own, as it is, ahead of any message.
    pub fn post(&mut self, link: LinkId, frame: Vec<u8>) {
        self.links.post(link, |outgoing| &mut outgoing.urgent, Fragments::new(frame));
    }

    /// Sends a long one, after every message and before any file.
    pub fn post_bulk(&mut self, link: LinkId, frame: Vec<u8>) {
        self.links.post(link, |outgoing| &mut outgoing.bulk, Fragments::new(frame));
    }

    /// Makes the next output a commit, for the sake of the layer's own records.
    pub fn ask_for_commit(&mut self) {
        self.state.journal.note(Subject::Clock);
    }

    pub(super) fn unseal_if(&mut self, id: MessageId, cannot_open: impl Fn(&[u8]) -> bool) {
        let applies = |record: &Record| match &record.sealing {
            Sealing::Sealed(sealed) => cannot_open(sealed),
            Sealing::Clear | Sealing::Wanted => false,
        };
        self.reseal(id, applies, Sealing::Wanted);
    }

    /// Room for the headers of MLS, and for padding of an eighth.
    pub(super) fn max_sealed_bytes(&self) -> usize {
        self.max_payload_bytes() + self.max_payload_bytes() / 8 + codec::MAX_SEAL_OVERHEAD
    }

    fn reseal(&mut self, id: MessageId, applies: impl Fn(&Record) -> bool, to: Sealing) -> bool {
        let applies = self.state.outbox.get(id).is_some_and(applies);
        if applies {
            self.state.outbox.update(id, |record| {
                (record.sealing, record.phase) = (to, Phase::Due);
                record.end_custody();
            });
            self.state.journal.note(Subject::Outgoing(id));
            self.state.to_dispatch.insert(id.peer);
        }
        applies
    }
}
