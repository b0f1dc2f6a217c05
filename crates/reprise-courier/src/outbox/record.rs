use alloc::{boxed::Box, string::String, vec::Vec};
use core::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::{
    BlobId, FULL, Holder, LinkId, Stage,
    clock::Instant,
    engine::Pause,
    message::Calling,
    wire::{Chunks, Kind, Offer},
};

/// All that there is of a message that is not settled.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Record {
    /// When it was queued, in the courier's one count of things.
    pub serial: u64,
    /// When it was last sent, or else queued, in the same count. Its width is fixed so that sending
    /// leaves the record's length alone, and a store that is full can change it in place.
    #[serde(with = "postcard::fixint::le")]
    pub last_sent: u64,
    pub expires_at: Instant,
    pub unanswered: u32,
    /// On disk before its first packet leaves.
    pub left_device: bool,
    /// From when it was first held. Such a message is given up only when it expires.
    pub custody: Option<Box<Custody>>,
    pub pinned: bool,
    pub wants_ack: bool,
    pub calling: Calling,
    pub returned: bool,
    pub key: Option<String>,
    pub file: Option<(BlobId, Offer)>,
    pub sealing: Sealing,
    #[serde(with = "serde_bytes")]
    pub payload: Vec<u8>,
    /// After a restart every link is new, so nothing is in flight and everything is due.
    #[serde(skip)]
    pub phase: Phase,
    /// How often it has backed off, which sets the length of the next time.
    #[serde(skip)]
    pub rests: u32,
    /// Whether the receiver has been told, or has said, that nothing holds it up.
    #[serde(skip)]
    pub known_in_turn: bool,
    /// The first chunk that the receiver last said was missing.
    #[serde(skip)]
    pub pour_from: u64,
    #[serde(skip)]
    pub call_rest: Pause,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Custody {
    pub since: Instant,
    /// When the holders are no longer trusted to have it.
    pub until: Instant,
    pub holders: Vec<Holder>,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Sealing {
    Clear,
    Wanted,
    /// Every attempt sends these bytes. The payload stays, in case they must be made again.
    Sealed(#[serde(with = "serde_bytes")] Vec<u8>),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Phase {
    /// Waiting for a link, or for room in the window.
    #[default]
    Due,
    /// Holding a place in the window.
    Active { link: LinkId, until: Instant, step: Step },
    /// Backing off.
    Resting { until: Instant, why: Rest },
    /// Every link that is up leads to one who holds it.
    Parked { until: Instant },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rest {
    Silence,
    /// The receiver has it, and will write again unasked.
    Stored,
    /// The receiver did not take it, and will call when it can.
    PutOff,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Step {
    /// Its frame has not left the link yet.
    Sending,
    AwaitingReply,
    /// The receiver was full. Keeping the place in the window is what holds the others back.
    Refused,
    /// `next` is the lowest chunk that this attempt has not sent.
    Streaming {
        arrived: Chunks,
        next: u64,
    },
    /// Through a holder no reply can be waited for, so every chunk follows the offer.
    Pouring {
        next: u64,
    },
}

/// The list that a record is in, among those of its peer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Queue {
    Unsealed,
    DueMessages,
    DueFiles,
    Parked,
    Resting,
    // From here on, a record holds a place in the window.
    Waiting,
    Frames(LinkId),
    Chunks(LinkId),
}

impl Queue {
    const LAST: Self = Self::Chunks(LinkId(u64::MAX));
    pub const ALL: RangeInclusive<Self> = Self::Unsealed..=Self::LAST;
    pub const SEALED: RangeInclusive<Self> = Self::DueMessages..=Self::LAST;
    pub const TRIED: RangeInclusive<Self> = Self::Parked..=Self::LAST;
    pub const ACTIVE: RangeInclusive<Self> = Self::Waiting..=Self::LAST;
    pub const KINDS: usize = Self::LAST.kind_and_link().0 + 1;

    /// In the same order as the queues.
    pub const fn kind_and_link(self) -> (usize, LinkId) {
        match self {
            Self::Unsealed => (0, LinkId(0)),
            Self::DueMessages => (1, LinkId(0)),
            Self::DueFiles => (2, LinkId(0)),
            Self::Parked => (3, LinkId(0)),
            Self::Resting => (4, LinkId(0)),
            Self::Waiting => (5, LinkId(0)),
            Self::Frames(link) => (6, link),
            Self::Chunks(link) => (7, link),
        }
    }
}

impl Record {
    pub fn holders(&self) -> &[Holder] {
        self.custody.as_ref().map_or(&[], |custody| &custody.holders)
    }

    /// Whoever held it has handed it on, or holds bytes that are of no use.
    pub fn end_custody(&mut self) {
        if let Some(custody) = &mut self.custody {
            custody.holders.clear();
        }
    }

    /// What it counts for against its outbox's cap.
    pub fn bytes(&self) -> u64 {
        let file = self.file.map_or(0, |(_, offer)| offer.size);
        file.saturating_add(self.payload.len() as u64)
    }

    /// The bytes that go in its frame, unless it has still to be sealed.
    pub fn wire_payload(&self) -> Option<&[u8]> {
        match &self.sealing {
            Sealing::Clear => Some(&self.payload),
            Sealing::Wanted => None,
            Sealing::Sealed(sealed) => Some(sealed),
        }
    }

    pub fn kind(&self) -> Kind {
        match self.file {
            Some((_, offer)) => Kind::Offer(offer),
            None if self.wants_ack => Kind::WantsAck,
            None => Kind::WantsNoAck,
        }
    }

    /// The next chunk that this attempt should send, if the window has room for it.
    pub fn next_chunk(&self) -> Option<u64> {
        let chunks = self.file.filter(|_| FULL)?.1.chunks();
        match self.phase {
            Phase::Active { step: Step::Streaming { arrived, next }, .. } => {
                let end = chunks.min(arrived.missing + Chunks::WINDOW);
                (next.max(arrived.missing)..end).find(|&index| arrived.wants(index))
            }
            Phase::Active { step: Step::Pouring { next }, .. } => (next..chunks).next(),
            _ => None,
        }
    }

    /// When its present phase ends, unless it expires first.
    pub fn timer(&self) -> Option<Instant> {
        match self.phase {
            Phase::Due => None,
            Phase::Active { until, .. }
            | Phase::Resting { until, .. }
            | Phase::Parked { until } => Some(until),
        }
    }

    pub fn queue(&self) -> Queue {
        match self.phase {
            Phase::Due if self.calling == Calling::Only => Queue::Parked,
            Phase::Due if self.sealing == Sealing::Wanted => Queue::Unsealed,
            Phase::Due if self.file.is_some() => Queue::DueFiles,
            Phase::Due => Queue::DueMessages,
            Phase::Parked { .. } => Queue::Parked,
            Phase::Resting { .. } => Queue::Resting,
            Phase::Active { link, step: Step::Sending, .. } => Queue::Frames(link),
            Phase::Active { link, .. } if self.next_chunk().is_some() => Queue::Chunks(link),
            Phase::Active { .. } => Queue::Waiting,
        }
    }

    pub fn stage(&self) -> Stage {
        match self.phase {
            _ if self.calling == Calling::Only => Stage::Queued,
            _ if self.sealing == Sealing::Wanted => Stage::Unsealed,
            _ if !self.holders().is_empty() => Stage::InCustody,
            Phase::Due | Phase::Parked { .. } => Stage::Queued,
            Phase::Resting { why: Rest::Silence, .. } => Stage::BackingOff,
            Phase::Resting { .. } | Phase::Active { step: Step::Refused, .. } => Stage::AtReceiver,
            Phase::Active { .. } => Stage::InFlight,
        }
    }
}
