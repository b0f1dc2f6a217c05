//! Whether a message that arrives is stored, and what its sender is told.

use alloc::vec::Vec;
use core::time::Duration;

use super::{Courier, Opening, Unkept, sealing::Open};
use crate::{
    Answer, BlobId, Capacity, FULL, File, MessageId, PeerId, Received, codec,
    id::Stream,
    inbox::{Entry, KeptAnswer, State, Window},
    store::Subject,
    wire::{Chunks, Frame, Kind, Reply},
};

/// Every lane of a peer's present store and of three before it.
const MAX_STREAMS_PER_PEER: usize = 36;
/// A file that has not grown for this long gives up its room when another needs it.
const STALLED: Duration = Duration::from_hours(1);

impl Courier {
    pub(super) fn on_message(
        &mut self,
        id: MessageId,
        floor: u64,
        kind: Kind,
        payload: &[u8],
        open: Open,
    ) -> Option<Unkept> {
        self.raise_floor(id.with_seq(floor));
        let (reply, unkept) = match self.reply_to_duplicate(id) {
            Some(reply) => (Some(reply), None),
            None => match self.accept(id, kind, payload, open) {
                Ok(reply) => (reply, None),
                Err(why) => (Some(Reply::Full), Some(why)),
            },
        };
        if let Some(reply) = reply.filter(|_| !matches!(kind, Kind::WantsNoAck)) {
            self.reply(id, reply);
        }
        self.release_in_order(id);
        unkept
    }

    pub(super) fn reply(&mut self, id: MessageId, reply: Reply) {
        // Any reply has the sender try a full holder again. With room there for the offer and not
        // for a chunk, that would never end.
        if FULL
            && let Reply::Have(arrived) = reply
            && self.links.has_reported(id, arrived, self.clock.now(), self.config.ack_timeout)
        {
            return;
        }
        if matches!(reply, Reply::Full) {
            self.state.pushed_back[id.class() as usize].insert(id.peer);
        }
        self.links.reply(id.peer, &Frame::Reply { number: id.number, reply });
    }

    pub(super) fn reply_to_duplicate(&self, id: MessageId) -> Option<Reply<'static>> {
        let (inbox, seq) = (&self.state.inbox, id.number.seq);
        inbox.get(id).map(Entry::reply).or_else(|| {
            let window = inbox.window(id)?;
            let answer = window.answers.get(&seq).map(KeptAnswer::reply);
            answer.or_else(|| window.has_seen(seq).then_some(Reply::DELIVERED))
        })
    }

    /// Opening uses up a key, so it comes after every reason to ask for the message again.
    fn accept(
        &mut self,
        id: MessageId,
        kind: Kind,
        sealed: &[u8],
        open: Open,
    ) -> Result<Option<Reply<'static>>, Unkept> {
        let file_bytes = match kind {
            Kind::Offer(_) if !FULL => return Ok(Some(Reply::TooLarge)),
            Kind::Offer(offer) => offer.size,
            Kind::WantsAck | Kind::WantsNoAck => 0,
        };
        let size = Capacity::one(file_bytes.saturating_add(sealed.len() as u64));
        if sealed.len() > self.max_sealed_bytes() || !self.config.inbox_for(id.class()).holds(size)
        {
            return Ok(Some(Reply::TooLarge));
        }
        let (seq, window) = (id.number.seq, self.state.inbox.window(id));
        let early = id.lane().is_ordered() && seq != window.map_or(0, Window::next);
        let has_many_gaps = window.is_some_and(|window| !window.has_room_for(seq));
        if self.is_cramped() {
            return Err(Unkept::NoRoom);
        }
        if has_many_gaps || !self.make_inbox_room(id, size, early) {
            return Err(if early || has_many_gaps { Unkept::OutOfTurn } else { Unkept::NoRoom });
        }
        Ok(Some(match open(id, sealed) {
            Opening::Opened(payload) if payload.len() > self.max_payload_bytes() => Reply::TooLarge,
            Opening::Opened(payload) => self.store_new(id, kind, payload, early),
            Opening::KeyGone => Reply::CannotOpen(codec::checksum(sealed)),
            Opening::Later => Reply::Full,
            Opening::Reject(why) => {
                self.window_mut(id).mark_seen(seq);
                self.keep_answer(id, KeptAnswer::Given(Answer::Reject(why.clone())));
                Reply::Rejected(why.into())
            }
            Opening::Ignore => return Ok(None),
        }))
    }

    fn store_new(
        &mut self,
        id: MessageId,
        kind: Kind,
        payload: Vec<u8>,
        early: bool,
    ) -> Reply<'static> {
        let (file, state) = match kind {
            Kind::Offer(offer) if FULL => (
                Some(File {
                    blob: BlobId(self.rng.u64(..)),
                    size: offer.size,
                    sha256: offer.sha256,
                }),
                State::Arriving {
                    offer,
                    arrived: Chunks::default(),
                    last_chunk_at: self.clock.now(),
                },
            ),
            _ => (None, State::Held),
        };
        let entry = Entry { message: Received { id, payload, file }, state };
        if let Some(file) = file {
            self.write_blob(file.blob, 0, Vec::new());
        }
        if early || file.is_some() {
            return self.store_entry(entry);
        }
        self.make_ready(entry.message, matches!(kind, Kind::WantsAck))
    }

    /// What the app can read never makes way. What is unacknowledged may, since it will be sent
    /// again; and early messages get half the inbox at most, so that it seldom has to.
    fn make_inbox_room(&mut self, id: MessageId, size: Capacity, early: bool) -> bool {
        let (class, now) = (id.class(), self.clock.now());
        let capacity = self.config.inbox_for(class);
        if early {
            return capacity.half().holds(self.state.inbox.used(class) + size);
        }
        while !capacity.holds(self.state.inbox.used(class) + size) {
            let spare = self.state.inbox.unready(class, ..).rfind(|entry| match entry.state {
                State::Arriving { last_chunk_at, .. } => now.since(last_chunk_at) >= STALLED,
                _ => true,
            });
            let Some(spare) = spare else { return false };
            self.discard(spare.message.id);
        }
        true
    }

    /// Nothing below `floor` will come, so what was held for it goes on and half a file is useless.
    fn raise_floor(&mut self, floor: MessageId) {
        if floor.number.seq <= self.state.inbox.window(floor).map_or(0, Window::floor) {
            return;
        }
        for seq in self.window_mut(floor).raise_floor(floor.number.seq) {
            self.state.journal.note(Subject::Answer(floor.with_seq(seq)));
        }
        let first_passed = |courier: &Self| {
            let mut passed = courier.state.inbox.unready(floor.class(), floor.with_seq(0)..floor);
            passed.next().map(|entry| (entry.message.id, entry.state))
        };
        while let Some((id, state)) = first_passed(self) {
            if state == State::Held { self.release_stored(id) } else { self.discard(id) }
        }
        self.release_in_order(floor);
    }

    /// The window of the stream that `id` is in, marked as changed.
    pub(super) fn window_mut(&mut self, id: MessageId) -> &mut Window {
        let (serial, MessageId { peer, number }) = (self.serial(), id);
        if self.state.inbox.window(id).is_none() {
            self.forget_oldest_stream_if_many(id);
        }
        self.state.journal.note(Subject::Window(peer, number.stream));
        let window = self.state.inbox.windows.entry((peer, number.stream)).or_default();
        window.last_used = serial;
        window
    }

    fn forget_oldest_stream_if_many(&mut self, MessageId { peer, .. }: MessageId) {
        let inbox = &self.state.inbox;
        if inbox.windows_of(peer).count() >= MAX_STREAMS_PER_PEER
            && let Some((stream, _)) =
                inbox.windows_of(peer).min_by_key(|(_, window)| window.last_used)
        {
            self.forget_stream(peer, stream);
        }
    }

    pub(super) fn forget_stream(&mut self, peer: PeerId, stream: Stream) {
        let super::State { inbox, journal, .. } = &mut self.state;
        if let Some(window) = inbox.windows.remove(&(peer, stream)) {
            journal.note(Subject::Window(peer, stream));
            for seq in window.answers.into_keys() {
                journal.note(Subject::Answer(MessageId { peer, number: stream.at(seq) }));
            }
        }
    }
}
