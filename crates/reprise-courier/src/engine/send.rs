//! Into the outbox, and what the app can see of it there.

use super::{Courier, Pause};
use crate::{
    Capacity, FULL, Failure, Message, MessageId, PeerId, Pending, Reservation, SendError, Stage,
    Status, Timestamp, WhenFull,
    id::{Class, Lane, Stream},
    outbox::{Phase, Queue, Record, Sealing},
    store::Subject,
    wire::Offer,
};

impl Courier {
    /// Queues a message. It is on disk once the next commit is, and an error changes nothing.
    ///
    /// Unless it is queued, the blob of its file stays the caller's to delete.
    pub fn send(
        &mut self,
        now: Timestamp,
        to: PeerId,
        message: Message,
    ) -> Result<MessageId, SendError> {
        if !self.is_loaded(to) {
            return Err(SendError::NotLoaded);
        }
        self.catch_up(now);
        if let Some(id) = message.key.as_ref().and_then(|key| self.state.outbox.with_key(to, key)) {
            self.drop_repeated(id, &message);
            return Ok(id);
        }
        let (lane, reservation) = (message.lane(), message.reservation);
        let record = self.new_record(message)?;
        let reservation = reservation.filter(|_| lane.class() == Class::Messages);
        match reservation {
            Some(reservation) => self.use_reservation(reservation, record.bytes())?,
            None if lane == Lane::CONTROL => {}
            None => self.make_room(lane.class(), record.bytes())?,
        }

        let id = self.next_id(to, lane);
        self.state.spent.extend(reservation.map(|reservation| (reservation, id)));
        self.state.outbox.insert(id, record);
        self.state.journal.note(Subject::Outgoing(id));
        self.state.to_dispatch.insert(to);
        Ok(id)
    }

    /// Sets aside room for one pinned message of up to `bytes`, evicting for it as a send would.
    pub fn reserve(&mut self, now: Timestamp, bytes: u64) -> Result<Reservation, SendError> {
        self.catch_up(now);
        within(bytes, self.max_payload_bytes() as u64)?;
        self.make_room(Class::Messages, bytes)?;
        let reservation = Reservation(self.serial());
        self.reservations.insert(reservation, bytes);
        Ok(reservation)
    }

    /// Gives up room that was not used.
    pub fn release(&mut self, reservation: Reservation) {
        self.reservations.remove(&reservation);
        self.committed_reservations.remove(&reservation);
        if let Some((_, committing)) = &mut self.state.committing {
            committing.remove(&reservation);
        }
    }

    /// Where a message stands. `None` once its terminal event is confirmed.
    pub fn status(&self, id: MessageId) -> Option<Status> {
        let outbox = &self.state.outbox;
        let pending = outbox.get(id).map(|record| Status::Pending(self.describe(id, record)));
        pending.or_else(|| Some(Status::Settled(outbox.event(id)?.1.outcome.clone())))
    }

    /// What a message that is not settled carries.
    pub fn payload(&self, id: MessageId) -> Option<&[u8]> {
        self.state.outbox.get(id).map(|record| &record.payload[..])
    }

    /// Every message and file that is not settled, by peer.
    pub fn outbox(&self) -> impl Iterator<Item = Pending> {
        self.state.outbox.records().map(|(id, record)| self.describe(id, record))
    }

    /// Whether any of them is for `peer`.
    pub fn is_sending_to(&self, peer: PeerId) -> bool {
        self.state.outbox.queued(peer, Queue::ALL).next().is_some()
    }

    pub(super) fn reserved(&self, class: Class) -> Capacity {
        match class {
            Class::Messages => {
                Capacity { count: self.reservations.len(), bytes: self.reservations.values().sum() }
            }
            Class::Media => Capacity::default(),
        }
    }

    /// What has expired must not take a live message's room.
    fn catch_up(&mut self, now: Timestamp) {
        self.clock.tell(now);
        self.fire_timers();
    }

    /// A send that repeats a key uses up what it brought, as the first did.
    fn drop_repeated(&mut self, first: MessageId, message: &Message) {
        let in_use = self.state.outbox.get(first).and_then(|record| record.file);
        let spare = message.file.filter(|_| FULL).map(|file| file.blob);
        let spare = spare.filter(|&blob| in_use.is_none_or(|(used, _)| used != blob));
        self.state.journal.batch.blob_deletes.extend(spare);
        if let Some(reservation) = message.reservation
            && self.reservations.remove(&reservation).is_some()
        {
            self.state.spent.push((reservation, first));
        }
    }

    fn new_record(&mut self, message: Message) -> Result<Record, SendError> {
        within(message.payload.len() as u64, self.max_payload_bytes() as u64)?;
        if let Some(file) = message.file.filter(|_| !FULL) {
            return Err(SendError::TooLarge { bytes: file.size, limit: 0 });
        }
        if message.key.as_ref().is_some_and(|key| key.len() > Message::MAX_KEY_BYTES) {
            return Err(SendError::KeyTooLong);
        }
        let (serial, chunk_bytes) = (self.serial(), self.config.chunk_bytes);
        Ok(Record {
            serial,
            last_sent: serial,
            expires_at: self.clock.now().after(message.lifetime.unwrap_or(self.config.lifetime)),
            unanswered: 0,
            left_device: false,
            custody: None,
            pinned: message.pinned || message.lane() == Lane::CONTROL,
            wants_ack: !message.no_ack || message.file.is_some(),
            calling: message.calling,
            returned: message.returned,
            key: message.key,
            file: message.file.map(|file| {
                (file.blob, Offer { size: file.size, chunk_bytes, sha256: file.sha256 })
            }),
            sealing: if message.needs_sealing { Sealing::Wanted } else { Sealing::Clear },
            payload: message.payload,
            phase: Phase::Due,
            rests: 0,
            known_in_turn: false,
            pour_from: 0,
            call_rest: Pause::default(),
        })
    }

    fn use_reservation(&mut self, reservation: Reservation, bytes: u64) -> Result<(), SendError> {
        within(bytes, *self.reservations.get(&reservation).ok_or(SendError::NotReserved)?)?;
        self.reservations.remove(&reservation);
        Ok(())
    }

    /// Evicts nothing unless evicting is sure to be enough.
    fn make_room(&mut self, class: Class, bytes: u64) -> Result<(), SendError> {
        let capacity = self.config.outbox_for(class);
        within(bytes, capacity.bytes)?;
        if self.state.outbox.event_count() >= self.config.max_events {
            return Err(SendError::TooManyEvents);
        }
        let wanted = self.reserved(class) + Capacity::one(bytes);
        let staying = match self.config.when_full {
            WhenFull::Evict => self.state.outbox.index().pinned(class),
            WhenFull::Refuse => self.state.outbox.index().used(class),
        };
        if !capacity.holds(staying + wanted) {
            return Err(SendError::OutboxFull);
        }
        while !capacity.holds(self.state.outbox.index().used(class) + wanted)
            && let Some(victim) = self.state.outbox.least_recently_sent(class)
        {
            self.fail(victim, Failure::Evicted);
        }
        Ok(())
    }

    fn next_id(&mut self, peer: PeerId, lane: Lane) -> MessageId {
        let first = || Stream { lane, epoch: self.rng.u32(..) }.at(0);
        let counter = self.state.outbox.counters.entry((peer, lane)).or_insert_with(first);
        let number = *counter;
        counter.seq += 1;
        self.state.journal.note(Subject::Counter(peer, lane));
        MessageId { peer, number }
    }

    pub(super) fn describe(&self, id: MessageId, record: &Record) -> Pending {
        Pending {
            id,
            stage: if self.is_calling(id) { Stage::InFlight } else { record.stage() },
            bytes: record.bytes(),
            attempts: record.unanswered,
            pinned: record.pinned,
            may_have_arrived: record.left_device,
            expires_at: self.clock.host_time(record.expires_at),
        }
    }
}

pub(super) fn within(bytes: u64, limit: u64) -> Result<(), SendError> {
    if bytes <= limit { Ok(()) } else { Err(SendError::TooLarge { bytes, limit }) }
}
