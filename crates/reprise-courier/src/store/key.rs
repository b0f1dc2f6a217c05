use core::cmp::Ordering;

use crate::{
    MessageId, PeerId,
    id::{Lane, Number, Stream},
};

/// Names a record. A store must be able to find the keys of one peer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    /// Whom the record is about.
    pub peer: PeerId,
    /// Which of that peer's records it is.
    pub name: [u8; 14],
}

impl Key {
    /// The names that are [needed at start](Self::is_needed_at_start) sort below this byte.
    pub const LAZY_FROM: u8 = 0x10;

    /// Whether the record holds work, which must be known before anything else is done. The rest
    /// can wait until its peer is next heard from or written to.
    pub fn is_needed_at_start(&self) -> bool {
        self.name[0] < Self::LAZY_FROM
    }
}

/// The order of the bytes, without a call to compare them.
impl Ord for Key {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let (head, other_head) = (&self.name[..6], &other.name[..6]);
        let seq = |[_, _, _, _, _, _, seq @ ..]: [u8; 14]| u64::from_be_bytes(seq);
        if self.peer != other.peer {
            self.peer.cmp(&other.peer)
        } else if head == other_head {
            seq(self.name).cmp(&seq(other.name))
        } else {
            head.iter().cmp(other_head)
        }
    }
}

impl PartialOrd for Key {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// What a record is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Subject {
    Clock,
    /// A message that was sent: first in the outbox, then as its terminal event. The one takes the
    /// other's place, so no store can ever hold both.
    Outgoing(MessageId),
    Incoming(MessageId),
    Answer(MessageId),
    Counter(PeerId, Lane),
    Window(PeerId, Stream),
}

impl Subject {
    pub fn key(self) -> Key {
        let in_lane = |lane| Stream { lane, epoch: 0 }.at(0);
        let (kind, peer, number) = match self {
            Self::Clock => (0x00, PeerId::NOBODY, Stream::ALL.start().at(0)),
            Self::Outgoing(id) => (0x01, id.peer, id.number),
            Self::Incoming(id) => (0x02, id.peer, id.number),
            Self::Answer(id) => (0x10, id.peer, id.number),
            Self::Counter(peer, lane) => (0x11, peer, in_lane(lane)),
            Self::Window(peer, stream) => (0x12, peer, stream.at(0)),
        };
        let mut name = [kind; 14];
        name[1..].copy_from_slice(&number.to_bytes());
        Key { peer, name }
    }

    pub fn of(key: Key) -> Option<Self> {
        let Key { peer, name: [kind, number @ ..] } = key;
        let id = MessageId { peer, number: Number::from_bytes(number)? };
        let subject = match kind {
            0x00 => Self::Clock,
            0x01 => Self::Outgoing(id),
            0x02 => Self::Incoming(id),
            0x10 => Self::Answer(id),
            0x11 => Self::Counter(peer, id.lane()),
            0x12 => Self::Window(peer, id.number.stream),
            _ => return None,
        };
        Some(subject).filter(|subject| subject.key() == key)
    }
}
