use core::{cmp::Ordering, fmt, ops::RangeInclusive};

use serde::{Deserialize, Serialize};

use crate::FULL;

/// Another courier. The host decides what the 32 bytes mean; a public key fits.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PeerId([u8; 32]);

impl PeerId {
    /// What belongs to no peer is stored under this one.
    pub const NOBODY: Self = Self([0; 32]);

    /// The peer that these bytes name.
    pub const fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    /// The bytes that name it.
    pub const fn to_bytes(self) -> [u8; 32] {
        self.0
    }
}

/// The order of the bytes. Every index compares these, so it takes no call.
impl Ord for PeerId {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        if !FULL {
            return self.0.cmp(&other.0);
        }
        let mut words = self.0.as_chunks().0.iter().zip(other.0.as_chunks().0);
        words.find(|(ours, theirs)| ours != theirs).map_or(Ordering::Equal, |(&ours, &theirs)| {
            u64::from_be_bytes(ours).cmp(&u64::from_be_bytes(theirs))
        })
    }
}

impl PartialOrd for PeerId {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for PeerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_bytes().iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl fmt::Debug for PeerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [a, b, c, d, ..] = self.to_bytes();
        write!(f, "{:08x}…", u32::from_be_bytes([a, b, c, d]))
    }
}

/// What goes first. Each priority has an order of its own.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Priority {
    High,
    #[default]
    Normal,
    Low,
}

/// An ordered lane for a layer above the courier, apart from the app's messages.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Channel {
    /// Goes before everything else. It is outside the outbox's caps, so that it evicts nothing, and
    /// the layer must bound it.
    Control,
    /// Of normal priority. A message that the receiver puts off holds up no more than this lane.
    Side,
}

/// A kind of traffic that is numbered on its own, so that it holds up no other kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u8")]
pub(crate) struct Lane(u8);

impl Lane {
    pub const MEDIA: Self = Self(6);
    pub const CONTROL: Self = Self(7);
    pub const SIDE: Self = Self(8);

    pub fn new(priority: Priority, ordered: bool) -> Self {
        Self(priority as u8 * 2 + u8::from(!ordered))
    }

    pub fn is_ordered(self) -> bool {
        self == Self::CONTROL || (self != Self::MEDIA && self.0.is_multiple_of(2))
    }

    /// Lower goes first, and media last.
    pub fn rank(self) -> u8 {
        match self {
            Self::CONTROL => 0,
            Self::SIDE => 1 + Priority::Normal as u8,
            Self(lane) => 1 + lane / 2,
        }
    }

    pub fn class(self) -> Class {
        if self == Self::MEDIA { Class::Media } else { Class::Messages }
    }
}

impl TryFrom<u8> for Lane {
    type Error = &'static str;

    fn try_from(lane: u8) -> Result<Self, Self::Error> {
        if lane <= Self::SIDE.0 { Ok(Self(lane)) } else { Err("no such lane") }
    }
}

/// Messages and media have caps and windows of their own. It indexes a pair of either.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Class {
    Messages,
    Media,
}

/// One run of numbers in a lane. A sender that has lost its store draws another epoch, so that its
/// new messages are not taken for duplicates of its old ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Stream {
    pub lane: Lane,
    #[serde(with = "postcard::fixint::le")]
    pub epoch: u32,
}

impl Stream {
    pub const ALL: RangeInclusive<Self> =
        Self { lane: Lane(0), epoch: 0 }..=Self { lane: Lane::SIDE, epoch: u32::MAX };

    pub fn at(self, seq: u64) -> Number {
        Number { stream: self, seq }
    }
}

/// A message's name between two peers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Number {
    pub stream: Stream,
    pub seq: u64,
}

impl Number {
    /// Never reached by counting, and far enough from the end that no sum overflows.
    pub const MAX_SEQ: u64 = 1 << 62;

    pub fn to_bytes(self) -> [u8; 13] {
        let mut bytes = [self.stream.lane.0; 13];
        bytes[1..5].copy_from_slice(&self.stream.epoch.to_be_bytes());
        bytes[5..].copy_from_slice(&self.seq.to_be_bytes());
        bytes
    }

    pub fn from_bytes([lane, a, b, c, d, seq @ ..]: [u8; 13]) -> Option<Self> {
        let stream =
            Stream { lane: lane.try_into().ok()?, epoch: u32::from_be_bytes([a, b, c, d]) };
        Some(stream.at(u64::from_be_bytes(seq))).filter(|number| number.seq <= Self::MAX_SEQ)
    }
}

/// Names a message, for good. Its peer is the other end: the recipient of a message that is sent,
/// and the sender of one that is received.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MessageId {
    pub(crate) peer: PeerId,
    pub(crate) number: Number,
}

impl MessageId {
    /// The other end.
    pub fn peer(self) -> PeerId {
        self.peer
    }

    /// The id that the same message has at the other end, where this end is known as `here`.
    pub fn at_other_end(self, here: PeerId) -> Self {
        Self { peer: here, ..self }
    }

    /// Whether it carries a file.
    pub fn is_file(self) -> bool {
        self.lane() == Lane::MEDIA
    }

    /// The channel that it was [sent in](crate::Message::channel), if any.
    pub fn channel(self) -> Option<Channel> {
        match self.lane() {
            Lane::CONTROL => Some(Channel::Control),
            Lane::SIDE => Some(Channel::Side),
            _ => None,
        }
    }

    /// A form that an app can store.
    pub fn to_bytes(self) -> [u8; 45] {
        let mut bytes = [0; 45];
        bytes[..32].copy_from_slice(&self.peer.to_bytes());
        bytes[32..].copy_from_slice(&self.number.to_bytes());
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (peer, number) = bytes.split_first_chunk()?;
        let number = Number::from_bytes(number.try_into().ok()?)?;
        Some(Self { peer: PeerId::from_bytes(*peer), number })
    }

    pub(crate) fn lane(self) -> Lane {
        self.number.stream.lane
    }

    pub(crate) fn class(self) -> Class {
        self.lane().class()
    }

    /// Another message of the same stream.
    pub(crate) fn with_seq(self, seq: u64) -> Self {
        Self { peer: self.peer, number: self.number.stream.at(seq) }
    }

    pub(crate) fn all_of(peer: PeerId) -> RangeInclusive<Self> {
        let (first, last) = Stream::ALL.into_inner();
        Self { peer, number: first.at(0) }..=Self { peer, number: last.at(u64::MAX) }
    }
}

/// The order that would be derived. Most comparisons are within one stream.
impl Ord for MessageId {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        if FULL && self.peer == other.peer && self.number.stream == other.number.stream {
            self.number.seq.cmp(&other.number.seq)
        } else {
            self.peer.cmp(&other.peer).then(self.number.cmp(&other.number))
        }
    }
}

impl PartialOrd for MessageId {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Debug for MessageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Number { stream: Stream { lane, epoch }, seq } = self.number;
        write!(f, "{:?}/{}.{epoch:08x}.{seq}", self.peer, lane.0)
    }
}

/// Names the bytes of a file in the host's store.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BlobId(pub u64);
