//! From the queues to packets. A frame is made from its record when a link can take it, and each
//! fragment checks again, so nothing of a settled message is ever sent.

use super::{Courier, Output};
use crate::{
    LinkId, MessageId, PeerId,
    outbox::{Phase, Queue, Step},
    wire::{Fragments, Frame},
};

impl Courier {
    pub(super) fn set_link_full(&mut self, id: LinkId, full: bool) {
        if let Some(link) = self.links.get_mut(id) {
            link.full = full;
            self.links.wake(id);
        }
    }

    pub(super) fn transmit(&mut self) -> Option<Output> {
        while let Some(id) = self.links.first_awake() {
            let peer = self.links.get(id).filter(|link| !link.full).map(|link| link.info.peer);
            let output = peer.and_then(|peer| {
                self.next_of_reply(id)
                    .or_else(|| self.next_of_message(id, peer))
                    .or_else(|| self.next_of_chunk(id))
                    .or_else(|| self.request_chunk(id, peer))
            });
            if output.is_some() {
                return output;
            }
            self.links.let_sleep(id);
        }
        None
    }

    fn next_of_reply(&mut self, link_id: LinkId) -> Option<Output> {
        let link = self.links.get_mut(link_id)?;
        let (packet, rest) = link.outgoing.replies.pop_front()?.split_off(link.info.mtu);
        if let Some(rest) = rest {
            link.outgoing.replies.push_front(rest);
        }
        link.last_transmit = self.clock.now();
        Some(Output::Transmit { link: link_id, packet, message: None })
    }

    fn next_of_message(&mut self, link_id: LinkId, peer: PeerId) -> Option<Output> {
        let begun = self.links.get_mut(link_id)?.outgoing.message.take();
        let (id, frame) = begun
            .filter(|&(id, _)| self.step_on(link_id, id) == Some(Step::Sending))
            .or_else(|| self.next_message_frame(link_id, peer))?;

        let link = self.links.get_mut(link_id)?;
        let (packet, rest) = frame.split_off(link.info.mtu);
        link.last_transmit = self.clock.now();
        match rest {
            Some(rest) => link.outgoing.message = Some((id, rest)),
            None => self.await_reply(id, link_id),
        }
        Some(Output::Transmit { link: link_id, packet, message: Some(id) })
    }

    fn next_message_frame(&mut self, link: LinkId, peer: PeerId) -> Option<(MessageId, Fragments)> {
        let (outbox, queue) = (&mut self.state.outbox, Queue::Frames(link));
        let id = outbox.queued(peer, queue..=queue).next()?;
        let (number, above_floor) = (id.number, id.number.seq - outbox.floor(id)?.number.seq);
        let frame = outbox.update(id, |record| {
            record.known_in_turn = above_floor == 0;
            let (kind, payload) = (record.kind(), record.wire_payload()?);
            Some(Frame::Message { number, above_floor, kind, payload }.encode())
        })??;
        Some((id, Fragments::new(frame)))
    }

    /// A message that wants no ACK settles at the next tick: settling now would take a commit
    /// between every two of them.
    fn await_reply(&mut self, id: MessageId, link: LinkId) {
        let (now, deadline) = (self.clock.now(), self.ack_deadline());
        self.state.outbox.update(id, |record| {
            let until = if record.wants_ack { deadline } else { now };
            record.phase = Phase::Active { link, until, step: Step::AwaitingReply };
        });
    }

    fn next_of_chunk(&mut self, link_id: LinkId) -> Option<Output> {
        let (id, frame) = self.links.get_mut(link_id)?.outgoing.chunk.take()?;
        self.step_on(link_id, id).filter(|step| matches!(step, Step::Streaming { .. }))?;

        let link = self.links.get_mut(link_id)?;
        let (packet, rest) = frame.split_off(link.info.mtu);
        link.last_transmit = self.clock.now();
        match rest {
            Some(rest) => link.outgoing.chunk = Some((id, rest)),
            None => self.extend(id, self.ack_deadline()),
        }
        Some(Output::Transmit { link: link_id, packet, message: Some(id) })
    }

    fn step_on(&self, on: LinkId, id: MessageId) -> Option<Step> {
        match self.state.outbox.get(id)?.phase {
            Phase::Active { link, step, .. } if link == on => Some(step),
            _ => None,
        }
    }
}
