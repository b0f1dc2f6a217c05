//! From the store to memory, a peer at a time.

use alloc::{collections::BTreeSet, string::String, vec::Vec};

use super::{Courier, LoadError, Notice};
use crate::{
    BlobId, FULL, Failure, MessageId, Outcome, PeerId, Settled,
    clock::Clock,
    codec::{DecodeError, decode},
    id::{Lane, Number, Stream},
    inbox::{Entry, KeptAnswer, State, Window},
    outbox::{Record, Stored},
    store::{Engine, Key, Subject},
};

enum Loaded {
    Clock(Clock),
    Pending(MessageId, Record),
    Settled(u64, Settled),
    Incoming(Entry),
    Answer(MessageId, KeptAnswer),
    Counter(Lane, Number),
    Window(Stream, Window),
}

impl Courier {
    /// Whether a peer's records are in memory. Until they are, a send to it is refused and its
    /// packets are dropped.
    pub fn is_loaded(&self, peer: PeerId) -> bool {
        self.state.loaded.contains(&peer)
    }

    /// Takes every record that the store has of a peer, which may be none. A damaged one is set
    /// aside and reported, and the rest go on.
    pub fn load(&mut self, peer: PeerId, records: Vec<(Key, Vec<u8>)>) -> Result<(), LoadError> {
        if self.is_loaded(peer) {
            return Ok(());
        }
        let (mut intact, mut damaged) = (Vec::new(), Vec::new());
        for (key, bytes) in records {
            match read(key, &bytes) {
                Ok(record) => intact.push(record),
                Err(DecodeError::Damaged) => damaged.push(key),
                Err(DecodeError::Version(format)) => return Err(LoadError { format }),
            }
        }
        intact.into_iter().for_each(|record| self.adopt(peer, record));
        self.take_back_used_reservations(peer);
        if self.state.journal.is_empty() && self.state.committing.is_none() {
            self.state.visible_below = self.next_serial;
        }
        damaged.into_iter().for_each(|key| self.set_aside(key));
        self.state.loaded.insert(peer);
        self.state.to_dispatch.insert(peer);
        Ok(())
    }

    /// Frees the memory of every peer that has no link, message or event. It does nothing while
    /// anything is uncommitted.
    pub fn unload_idle_peers(&mut self) {
        let super::State { loaded, outbox, inbox, journal, committing, pushed_back, .. } =
            &mut self.state;
        if !journal.is_empty() || committing.is_some() {
            return;
        }
        loaded.retain(|&peer| {
            self.links.reaches(peer) || outbox.has_work_for(peer) || inbox.has_work_for(peer)
        });
        outbox.counters.retain(|(peer, _), _| loaded.contains(peer));
        inbox.windows.retain(|(peer, _), _| loaded.contains(peer));
        pushed_back.iter_mut().for_each(|peers| peers.retain(|peer| loaded.contains(peer)));
    }

    fn adopt(&mut self, peer: PeerId, record: Loaded) {
        self.next_serial = self.next_serial.max(record.serial().saturating_add(1));
        let super::State { outbox, inbox, stored_clock, .. } = &mut self.state;
        match record {
            Loaded::Clock(clock) => {
                *stored_clock = clock;
                // After a failed commit, the running clock is the newer.
                if self.clock == Clock::default() {
                    self.clock = clock;
                }
            }
            Loaded::Pending(id, record) => outbox.insert(id, record),
            Loaded::Settled(serial, event) => outbox.insert_event(serial, event),
            Loaded::Counter(lane, next) => drop(outbox.counters.insert((peer, lane), next)),
            Loaded::Answer(id, answer) => {
                let window = inbox.windows.entry((peer, id.number.stream)).or_default();
                window.answers.insert(id.number.seq, answer);
            }
            Loaded::Window(stream, mut stored) => {
                let window = inbox.windows.entry((peer, stream)).or_default();
                stored.answers = core::mem::take(&mut window.answers);
                *window = stored;
            }
            Loaded::Incoming(entry) => {
                self.hash_if_whole(&entry);
                self.state.inbox.insert(entry);
            }
        }
    }

    /// The key of a damaged message still names it. So one of ours gets its terminal event, and the
    /// sender of one that was received is not told that all is well.
    fn set_aside(&mut self, key: Key) {
        self.corrupt += 1;
        self.state.journal.batch.set_aside.push(key);
        self.notify(Notice::Corrupt(key));
        let was_received = |id: MessageId| {
            self.state.inbox.window(id).is_some_and(|window| window.has_seen(id.number.seq))
        };
        match Subject::of(key) {
            Some(subject @ Subject::Outgoing(id)) => {
                let outcome = Outcome::Failed { reason: Failure::Corrupt, may_have_arrived: true };
                let serial = self.serial();
                let event = Settled { id, key: None, outcome, payload: Vec::new() };
                self.state.outbox.insert_event(serial, event);
                self.state.journal.note(subject);
            }
            Some(Subject::Incoming(id) | Subject::Answer(id)) if was_received(id) => {
                self.keep_answer(id, KeptAnswer::Lost)
            }
            _ => {}
        }
    }
}

impl Engine for Courier {
    fn load(&mut self, peer: PeerId, records: Vec<(Key, Vec<u8>)>) -> Result<(), LoadError> {
        self.load(peer, records)
    }

    fn missing_for(&self, recipient: PeerId) -> Option<PeerId> {
        (!self.is_loaded(recipient)).then_some(recipient)
    }

    fn linked_peers(&self) -> Vec<PeerId> {
        self.links.peers().collect()
    }

    fn blobs(&self) -> BTreeSet<BlobId> {
        if !FULL {
            return BTreeSet::new();
        }
        let outgoing = self.state.outbox.records().filter_map(|(_, record)| Some(record.file?.0));
        let incoming = self.state.inbox.entries().filter_map(|it| Some(it.message.file?.blob));
        outgoing.chain(incoming).collect()
    }
}

fn read(key: Key, bytes: &[u8]) -> Result<Loaded, DecodeError> {
    let Some(subject) = Subject::of(key) else {
        // A newer release may have more kinds of record, and then its version is the news.
        return decode::<()>(bytes).and(Err(DecodeError::Damaged));
    };
    Ok(match subject {
        Subject::Clock => Loaded::Clock(decode(bytes)?),
        Subject::Outgoing(id) => match decode::<Stored<Record, Option<String>, Outcome>>(bytes)? {
            Stored::Pending(record) => Loaded::Pending(id, record),
            Stored::Settled { serial, key, outcome, payload } => {
                Loaded::Settled(serial, Settled { id, key, outcome, payload: payload.into() })
            }
        },
        Subject::Incoming(id) => Loaded::Incoming(Entry::from_stored(id, decode(bytes)?)),
        Subject::Answer(id) => Loaded::Answer(id, decode(bytes)?),
        Subject::Counter(_, lane) => Loaded::Counter(lane, decode(bytes)?),
        Subject::Window(_, stream) => Loaded::Window(stream, decode(bytes)?),
    })
}

impl Loaded {
    /// The highest serial that it mentions.
    fn serial(&self) -> u64 {
        match self {
            Self::Pending(_, record) => record.last_sent,
            Self::Window(_, window) => window.last_used,
            Self::Settled(serial, _)
            | Self::Incoming(Entry { state: State::Ready { serial, .. }, .. }) => *serial,
            Self::Clock(_) | Self::Incoming(_) | Self::Answer(..) | Self::Counter(..) => 0,
        }
    }
}
