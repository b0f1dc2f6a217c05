//! The ways to each peer that are up. None of this is stored.

use alloc::{collections::VecDeque, vec::Vec};
use core::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{
    MessageId, PeerId,
    clock::Instant,
    collections::{Map, Set},
    wire::{Chunks, Fragments, Frame, Reassembly},
};

/// Many windows' worth. A reply that is dropped costs the peer a retry.
const MAX_QUEUED_FRAMES: usize = 4_096;

/// The host's name for a link.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LinkId(pub u64);

/// The host's name for a relay or a carrier, the same from one start to the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Holder(#[serde(with = "postcard::fixint::le")] pub u64);

/// The largest packet that a link takes. Larger frames are sent in fragments.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mtu(usize);

impl Mtu {
    /// What Bluetooth Low Energy guarantees.
    pub const MIN: Self = Self(20);
    /// Every frame is one packet.
    pub const UNLIMITED: Self = Self(usize::MAX);

    /// `None` below [`MIN`](Self::MIN).
    pub const fn new(bytes: usize) -> Option<Self> {
        if bytes >= Self::MIN.0 { Some(Self(bytes)) } else { None }
    }

    /// In bytes.
    pub const fn get(self) -> usize {
        self.0
    }
}

/// A way to one peer. It may lose, repeat, reorder and damage packets. Something that reaches many
/// peers is a link to each.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct LinkInfo {
    /// Who is at the other end. The engine takes the host's word for it.
    pub peer: PeerId,
    /// The largest packet.
    pub mtu: Mtu,
    /// Of a peer's links that work, the cheapest is used.
    pub cost: u32,
}

impl LinkInfo {
    /// A free link with no limit on packets.
    pub fn to(peer: PeerId) -> Self {
        Self { peer, mtu: Mtu::UNLIMITED, cost: 0 }
    }
}

#[derive(Debug)]
pub(crate) struct Link {
    pub info: LinkInfo,
    /// Who keeps its packets until the peer takes them.
    pub holder: Option<Holder>,
    pub full: bool,
    pub last_transmit: Instant,
    pub last_heard: Option<u64>,
    /// After an attempt goes unanswered, any other link is preferred until then.
    pub suspect_until: Instant,
    pub reassembly: Reassembly,
    pub outgoing: Outgoing,
    /// What a holder was lately given to say of each file, and when.
    reported: Map<MessageId, (Chunks, Instant)>,
}

/// What a link is in the middle of sending, most urgent first. Packets of these interleave, so
/// that a long frame delays nothing more urgent.
#[derive(Debug, Default)]
pub(crate) struct Outgoing {
    pub urgent: VecDeque<Fragments>,
    /// Not wrapped yet.
    pub replies: VecDeque<Vec<u8>>,
    pub message: Option<(MessageId, Fragments)>,
    pub bulk: VecDeque<Fragments>,
    pub chunk: Option<(MessageId, Chunk)>,
}

#[derive(Debug)]
pub(crate) enum Chunk {
    Reading,
    /// Not wrapped yet.
    Read(Vec<u8>),
    Leaving(Fragments),
}

impl Outgoing {
    pub fn is_mid_chunk(&self, id: MessageId) -> bool {
        self.chunk.as_ref().is_some_and(|&(sending, _)| sending == id)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Links {
    by_id: Map<LinkId, Link>,
    by_peer: Map<PeerId, Vec<LinkId>>,
    /// Those that may have something to send.
    awake: Set<LinkId>,
}

impl Links {
    pub fn insert(&mut self, id: LinkId, info: LinkInfo, holder: Option<Holder>, now: Instant) {
        self.by_peer.entry(info.peer).or_default().push(id);
        let link = Link {
            info,
            holder,
            full: false,
            last_transmit: now,
            last_heard: None,
            suspect_until: now,
            reassembly: Reassembly::default(),
            outgoing: Outgoing::default(),
            reported: Map::new(),
        };
        self.by_id.insert(id, link);
    }

    /// Returns the peer that it led to.
    pub fn remove(&mut self, id: LinkId) -> Option<PeerId> {
        let peer = self.by_id.remove(&id)?.info.peer;
        let mut others = self.by_peer.remove(&peer).unwrap_or_default();
        others.retain(|&other| other != id);
        if !others.is_empty() {
            self.by_peer.insert(peer, others);
        }
        Some(peer)
    }

    pub fn get(&self, id: LinkId) -> Option<&Link> {
        self.by_id.get(&id)
    }

    pub fn get_mut(&mut self, id: LinkId) -> Option<&mut Link> {
        self.by_id.get_mut(&id)
    }

    pub fn peers(&self) -> impl Iterator<Item = PeerId> {
        self.by_peer.keys().copied()
    }

    pub fn reaches(&self, peer: PeerId) -> bool {
        self.by_peer.contains_key(&peer)
    }

    /// The cheapest that is not suspect or, if all are, the one that failed longest ago. Those who
    /// hold the message already are passed over.
    pub fn best(&self, peer: PeerId, now: Instant, holding: &[Holder]) -> Option<LinkId> {
        let links =
            self.of(peer).filter(|(_, link)| link.holder.is_none_or(|it| !holding.contains(&it)));
        links
            .min_by_key(|(_, link)| (link.suspect_until.max(now), link.info.cost))
            .map(|(id, _)| id)
    }

    pub fn reply(&mut self, peer: PeerId, frame: &Frame) {
        let Some(id) = self.way_back(peer) else { return };
        self.post(id, |outgoing| &mut outgoing.replies, frame.encode());
    }

    /// Whether the same went through the same holder within `pause`. If not, it counts as going now.
    pub fn has_reported(
        &mut self,
        id: MessageId,
        arrived: Chunks,
        now: Instant,
        pause: Duration,
    ) -> bool {
        let link = self.way_back(id.peer).and_then(|link| self.by_id.get_mut(&link));
        let Some(link) = link.filter(|link| link.holder.is_some()) else { return false };
        link.reported.retain(|_, &mut (_, at)| now.since(at) < pause);
        let repeats = link.reported.get(&id).is_some_and(|&(last, _)| last == arrived);
        link.reported.extend((!repeats).then_some((id, (arrived, now))));
        repeats
    }

    /// Replies go back the way that the peer last came, which is the way most likely to work.
    fn way_back(&self, peer: PeerId) -> Option<LinkId> {
        self.of(peer).max_by_key(|(_, link)| link.last_heard).map(|(id, _)| id)
    }

    pub fn post<T>(&mut self, id: LinkId, queue: fn(&mut Outgoing) -> &mut VecDeque<T>, frame: T) {
        let queue = self.by_id.get_mut(&id).map(|link| queue(&mut link.outgoing));
        if let Some(queue) = queue.filter(|queue| queue.len() < MAX_QUEUED_FRAMES) {
            queue.push_back(frame);
            self.wake(id);
        }
    }

    pub fn wake(&mut self, id: LinkId) {
        self.awake.insert(id);
    }

    pub fn first_awake(&self) -> Option<LinkId> {
        self.awake.first().copied()
    }

    pub fn let_sleep(&mut self, id: LinkId) {
        self.awake.remove(&id);
    }

    pub fn drop_outgoing(&mut self) {
        self.by_id.values_mut().for_each(|link| link.outgoing = Outgoing::default());
    }

    pub fn of(&self, peer: PeerId) -> impl Iterator<Item = (LinkId, &Link)> {
        let ids = self.by_peer.get(&peer).into_iter().flatten();
        ids.filter_map(|&id| Some((id, self.by_id.get(&id)?)))
    }
}
