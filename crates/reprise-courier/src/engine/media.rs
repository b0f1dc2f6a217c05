//! Files. A transfer is one message, with one record and one ending; its chunks are not messages,
//! but the way in which an attempt is made.

use alloc::vec::Vec;

use super::{ChunkRequest, Courier, Notice, Output, Unkept};
use crate::{
    BlobId, FULL, Failure, LinkId, MessageId, PeerId,
    id::Class,
    inbox::{Entry, State},
    links::Chunk,
    outbox::{Phase, Queue, Step},
    store::{BlobWrite, Subject},
    wire::{Chunks, Frame, Malformed, Reply},
};

/// The sending end.
impl Courier {
    pub(super) fn on_have(&mut self, id: MessageId, awaited_on: Option<LinkId>, arrived: Chunks) {
        let file = self.state.outbox.get(id).and_then(|record| record.file);
        let Some((_, offer)) = file.filter(|(_, offer)| arrived.missing < offer.chunks()) else {
            return;
        };
        let pouring = self.state.outbox.update(id, |record| {
            record.pour_from = arrived.missing;
            let Phase::Active { step: Step::Pouring { next }, .. } = &mut record.phase else {
                return false;
            };
            *next = arrived.missing.max(*next);
            true
        });
        let (Some(link), Some(false), Some(record)) =
            (awaited_on, pouring, self.state.outbox.get(id))
        else {
            return;
        };
        let (next, moved) = match record.phase {
            Phase::Active { step: Step::Streaming { arrived: known, next }, .. } => {
                if !arrived.is_further_than(&known) {
                    return;
                }
                (next, true)
            }
            _ => (0, false),
        };

        let until = self.ack_deadline();
        let had_failures = self.state.outbox.update(id, |record| {
            record.phase = Phase::Active { link, until, step: Step::Streaming { arrived, next } };
            // The limit is on attempts that get nowhere, or a long file could never arrive.
            record.rests = if moved { 0 } else { record.rests };
            moved && core::mem::take(&mut record.unanswered) > 0
        });
        if had_failures == Some(true) {
            self.state.journal.note(Subject::Outgoing(id));
        }
        self.links.wake(link);
        self.notify(Notice::Sending { id, done: offer.offset(arrived.missing), total: offer.size });
    }

    pub(super) fn request_chunk(&mut self, link: LinkId, peer: PeerId) -> Option<Output> {
        let outgoing = &mut self.links.get_mut(link)?.outgoing;
        let (outbox, queue) = (&mut self.state.outbox, Queue::Chunks(link));
        let id = outbox.queued(peer, queue..=queue).next().filter(|_| outgoing.chunk.is_none())?;
        let request = outbox.update(id, |record| {
            let (index, (blob, offer)) = (record.next_chunk()?, record.file?);
            if let Phase::Active {
                step: Step::Streaming { next, .. } | Step::Pouring { next },
                ..
            } = &mut record.phase
            {
                *next = index + 1;
            }
            Some(ChunkRequest {
                blob,
                offset: offer.offset(index),
                len: offer.len(index),
                link,
                id,
                index,
            })
        })??;
        outgoing.chunk = Some((id, Chunk::Reading));
        Some(Output::ReadChunk(request))
    }

    pub(super) fn on_chunk_read(&mut self, request: ChunkRequest, bytes: Option<&[u8]>) {
        let bytes = bytes.filter(|bytes| bytes.len() == request.len);
        self.offer_chunk(request, bytes);
        if bytes.is_none() {
            self.fail(request.id, Failure::FileUnreadable);
        }
    }

    pub(super) fn offer_chunk(&mut self, request: ChunkRequest, bytes: Option<&[u8]>) {
        let ChunkRequest { link: link_id, id, index, .. } = request;
        if let Some(link) = self.links.get_mut(link_id) {
            let frame =
                bytes.map(|bytes| Frame::Chunk { number: id.number, index, bytes }.encode());
            link.outgoing.chunk = frame.map(|frame| (id, Chunk::Read(frame)));
            self.links.wake(link_id);
        }
    }
}

/// The receiving end.
impl Courier {
    pub(super) fn on_chunk(
        &mut self,
        id: MessageId,
        index: u64,
        bytes: &[u8],
        poured: bool,
    ) -> Result<Option<Unkept>, Malformed> {
        let entry = self.state.inbox.get(id);
        let Some((entry, State::Arriving { offer, mut arrived, .. }, Some(file))) =
            entry.map(|entry| (entry, entry.state, entry.message.file))
        else {
            // On a direct link its sender will time out and offer it again. Through a holder that
            // takes an hour, and a chunk of a file that is whole means that the ACK may be lost.
            match self.reply_to_duplicate(id) {
                Some(reply) if poured => self.reply(id, reply),
                Some(_) => {}
                None => return Ok(Some(Unkept::OutOfTurn)),
            }
            return Ok(None);
        };
        if index >= offer.chunks() || bytes.len() != offer.len(index) {
            return Err(Malformed);
        }
        let (reply, unkept) = match (self.is_cramped(), arrived.wants(index)) {
            (true, _) => (Reply::Full, Some(Unkept::NoRoom)),
            (false, false) => {
                (entry.reply(), (index > arrived.missing).then_some(Unkept::OutOfTurn))
            }
            (false, true) => {
                arrived.add(index);
                self.write_blob(file.blob, offer.offset(index), bytes.into());
                let (done, total) = (offer.offset(arrived.missing), offer.size);
                self.notify(Notice::Receiving { id, done, total });
                let state = State::Arriving { offer, arrived, last_chunk_at: self.clock.now() };
                let Some(entry) = self.state.inbox.remove(id) else { return Ok(None) };
                (self.store_entry(Entry { state, ..entry }), None)
            }
        };
        // A reply to each poured chunk would only fill the sender's mailbox.
        match reply {
            _ if !poured => self.reply(id, reply),
            _ if index + 1 < offer.chunks() => {}
            Reply::Have(_) | Reply::Full => self.reply(id, Reply::Gap(arrived.missing)),
            _ => {}
        }
        Ok(unkept)
    }

    /// Whether a file is whole and waits for [its hash](super::Input::FileHashed).
    pub fn is_hashing(&self) -> bool {
        self.state.inbox.unready(Class::Media, ..).any(Entry::needs_hashing)
    }

    pub(super) fn on_file_hashed(&mut self, blob: BlobId, sha256: Option<[u8; 32]>) {
        let whole =
            self.state.inbox.unready(Class::Media, ..).filter(|entry| entry.needs_hashing());
        let mut files = whole.filter_map(|entry| Some((entry.message.id, entry.message.file?)));
        let Some((id, file)) = files.find(|(_, file)| file.blob == blob) else { return };
        drop(files);
        if sha256 == Some(file.sha256) {
            return self.release_stored(id);
        }
        self.discard(id);
        if sha256.is_some() {
            self.reply(id, Reply::HashMismatch);
        }
    }

    pub(super) fn write_blob(&mut self, blob: BlobId, offset: u64, bytes: Vec<u8>) {
        self.state.journal.batch.blob_writes.push(BlobWrite { blob, offset, bytes });
    }

    pub(super) fn hash_if_whole(&mut self, entry: &Entry) {
        let whole = entry.message.file.filter(|_| FULL && entry.needs_hashing());
        self.state.after_commit.extend(whole.map(|file| Output::HashFile(file.blob)));
    }
}
