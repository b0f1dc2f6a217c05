//! From the queues to packets. A frame is made from its record when a link can take it, and each
//! fragment checks again, so nothing of a settled message is ever sent.

use alloc::{collections::VecDeque, vec::Vec};

use super::{Courier, Leaving, Output, sealing::Wrap};
use crate::{
    FULL, LinkId, MessageId, PeerId,
    links::{Chunk, Outgoing},
    outbox::{Phase, Queue, Step},
    wire::{Fragments, Frame},
};

/// Takes a frame for a known peer, and whether it is a message.
type WrapFrame<'a> = &'a mut dyn FnMut(Vec<u8>, bool) -> Fragments;

impl Courier {
    pub(super) fn set_link_full(&mut self, id: LinkId, full: bool) {
        if let Some(link) = self.links.get_mut(id) {
            link.full = full;
            self.links.wake(id);
        }
    }

    pub(super) fn transmit(&mut self, wrap: Wrap) -> Option<Output> {
        while let Some(id) = self.links.first_awake() {
            let peer = self.links.get(id).filter(|link| !link.full).map(|link| link.info.peer);
            let output = peer.and_then(|peer| {
                let mut wrap =
                    |frame, is_message| Fragments::new(wrap(Leaving { peer, is_message, frame }));
                self.next_of_reply(id, &mut wrap)
                    .or_else(|| self.next_of_message(id, peer, &mut wrap))
                    .or_else(|| self.next_of(id, |outgoing| &mut outgoing.bulk))
                    .or_else(|| self.next_of_file(id, peer, &mut wrap))
            });
            if output.is_some() {
                return output;
            }
            self.links.let_sleep(id);
        }
        None
    }

    fn next_of_reply(&mut self, link_id: LinkId, wrap: WrapFrame) -> Option<Output> {
        let Outgoing { urgent, replies, .. } = &mut self.links.get_mut(link_id)?.outgoing;
        if urgent.is_empty() {
            urgent.push_back(wrap(replies.pop_front()?, false));
        }
        self.next_of(link_id, |outgoing| &mut outgoing.urgent)
    }

    fn next_of(
        &mut self,
        link_id: LinkId,
        queue: fn(&mut Outgoing) -> &mut VecDeque<Fragments>,
    ) -> Option<Output> {
        let link = self.links.get_mut(link_id)?;
        let queue = queue(&mut link.outgoing);
        let (packet, rest) = queue.pop_front()?.split_off(link.info.mtu);
        if let Some(rest) = rest {
            queue.push_front(rest);
        }
        link.last_transmit = self.clock.now();
        Some(Output::Transmit { link: link_id, packet, message: None })
    }

    fn next_of_message(
        &mut self,
        link_id: LinkId,
        peer: PeerId,
        wrap: WrapFrame,
    ) -> Option<Output> {
        let begun = self.links.get_mut(link_id)?.outgoing.message.take();
        let begun = begun.filter(|&(id, _)| self.step_on(link_id, id) == Some(Step::Sending));
        let (id, frame) = begun.or_else(|| {
            let (id, frame) = self.next_message_frame(link_id, peer)?;
            Some((id, wrap(frame, true)))
        })?;

        let link = self.links.get_mut(link_id)?;
        let (packet, rest) = frame.split_off(link.info.mtu);
        link.last_transmit = self.clock.now();
        match rest {
            Some(rest) => link.outgoing.message = Some((id, rest)),
            None => self.await_reply(id, link_id),
        }
        Some(Output::Transmit { link: link_id, packet, message: Some(id) })
    }

    fn next_message_frame(&mut self, link: LinkId, peer: PeerId) -> Option<(MessageId, Vec<u8>)> {
        let outbox = &mut self.state.outbox;
        let id = outbox.first_in(peer, Queue::Frames(link))?;
        let (number, above_floor) = (id.number, id.number.seq - outbox.floor(id)?.number.seq);
        let frame = outbox.update(id, |record| {
            record.known_in_turn = above_floor == 0;
            let (kind, payload) = (record.kind(), record.wire_payload()?);
            Some(Frame::Message { number, above_floor, kind, payload }.encode())
        })??;
        Some((id, frame))
    }

    /// A message that wants no ACK settles at the next tick: settling now would take a commit
    /// between every two of them.
    fn await_reply(&mut self, id: MessageId, link: LinkId) {
        let (now, deadline) = (self.clock.now(), self.ack_deadline());
        let is_held = self.links.get(link).is_some_and(|link| link.holder.is_some());
        self.state.outbox.update(id, |record| {
            let until = if record.wants_ack { deadline } else { now };
            let step = match record.file {
                Some(_) if is_held => Step::Pouring { next: record.pour_from },
                _ => Step::AwaitingReply,
            };
            record.phase = Phase::Active { link, until, step };
        });
    }

    fn next_of_file(&mut self, link: LinkId, peer: PeerId, wrap: WrapFrame) -> Option<Output> {
        FULL.then(|| self.next_of_chunk(link, wrap).or_else(|| self.request_chunk(link, peer)))?
    }

    fn next_of_chunk(&mut self, link_id: LinkId, wrap: WrapFrame) -> Option<Output> {
        let chunk = &mut self.links.get_mut(link_id)?.outgoing.chunk;
        let (id, frame) = match chunk.take_if(|(_, chunk)| !matches!(chunk, Chunk::Reading))? {
            (id, Chunk::Read(frame)) => (id, wrap(frame, false)),
            (id, Chunk::Leaving(frame)) => (id, frame),
            (_, Chunk::Reading) => return None,
        };
        self.step_on(link_id, id)
            .filter(|step| matches!(step, Step::Streaming { .. } | Step::Pouring { .. }))?;

        let link = self.links.get_mut(link_id)?;
        let (packet, rest) = frame.split_off(link.info.mtu);
        link.last_transmit = self.clock.now();
        match rest {
            Some(rest) => link.outgoing.chunk = Some((id, Chunk::Leaving(rest))),
            None => self.extend(id, self.ack_deadline()),
        }
        Some(Output::Transmit { link: link_id, packet, message: Some(id) })
    }

    pub(super) fn step_on(&self, on: LinkId, id: MessageId) -> Option<Step> {
        match self.state.outbox.get(id)?.phase {
            Phase::Active { link, step, .. } if link == on => Some(step),
            _ => None,
        }
    }
}
