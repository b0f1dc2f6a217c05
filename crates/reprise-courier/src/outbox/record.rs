use alloc::{string::String, vec::Vec};

use serde::{Deserialize, Serialize};

use crate::{
    BlobId, LinkId, Stage,
    clock::Instant,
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
    pub in_custody: bool,
    pub pinned: bool,
    pub wants_ack: bool,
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
    /// Backing off, either from silence or because the receiver said "not yet".
    Resting { until: Instant, heard: bool },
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
}

/// The list that a record is in, among those of its peer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Queue {
    Unsealed,
    InCustody,
    DueMessages,
    DueFiles,
    Resting,
    // From here on, a record holds a place in the window.
    Waiting,
    Frames(LinkId),
    Chunks(LinkId),
}

impl Record {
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
        let Phase::Active { step: Step::Streaming { arrived, next }, .. } = self.phase else {
            return None;
        };
        let end = self.file?.1.chunks().min(arrived.missing + Chunks::WINDOW);
        (next.max(arrived.missing)..end).find(|&index| arrived.wants(index))
    }

    pub fn deadline(&self) -> Instant {
        match self.phase {
            Phase::Due => self.expires_at,
            Phase::Active { until, .. } | Phase::Resting { until, .. } => {
                until.min(self.expires_at)
            }
        }
    }

    pub fn queue(&self) -> Queue {
        match self.phase {
            Phase::Due if self.sealing == Sealing::Wanted => Queue::Unsealed,
            Phase::Due if self.in_custody => Queue::InCustody,
            Phase::Due if self.file.is_some() => Queue::DueFiles,
            Phase::Due => Queue::DueMessages,
            Phase::Resting { .. } => Queue::Resting,
            Phase::Active { link, step: Step::Sending, .. } => Queue::Frames(link),
            Phase::Active { link, .. } if self.next_chunk().is_some() => Queue::Chunks(link),
            Phase::Active { .. } => Queue::Waiting,
        }
    }

    pub fn stage(&self) -> Stage {
        match (self.queue(), self.phase) {
            (Queue::Unsealed, _) => Stage::Unsealed,
            (Queue::InCustody, _) => Stage::InCustody,
            (_, Phase::Due) => Stage::Queued,
            (_, Phase::Resting { heard: false, .. }) => Stage::BackingOff,
            (_, Phase::Resting { .. } | Phase::Active { step: Step::Refused, .. }) => {
                Stage::AtReceiver
            }
            (_, Phase::Active { .. }) => Stage::InFlight,
        }
    }
}
