//! What a host tells a node, and what the node asks of it and shows its app.

use alloc::{string::String, vec::Vec};

use reprise_courier::{
    BlobId, CallResult, Capacity, ChunkRequest, File, LinkId, LinkInfo, MessageId, Outcome, PeerId,
    store::Batch,
};
use reprise_seal::{Address, GroupId, Refusal};

use crate::hop::NotHeld;

/// Something that happened. Those without a word here are as [the courier's](reprise_courier::Input).
/// The host's link ids must be below 2^63.
#[derive(Debug, Clone, Copy)]
#[allow(missing_docs)]
pub enum Input<'a> {
    Tick,
    Committed,
    CommitFailed,
    /// A link to a neighbour, which is loaded. Who it is need only be a claim: an impostor can read
    /// nothing, and cause nothing.
    LinkUp(LinkId, LinkInfo),
    /// A connection to the relay that was dialled as `host:port`. It must keep packets whole and in
    /// order, and take as many as it is given: the node paces itself.
    RelayUp(LinkId, &'a str),
    LinkDown(LinkId),
    LinkFull(LinkId),
    LinkReady(LinkId),
    LineUp(PeerId),
    LineDown(PeerId),
    Called(MessageId, CallResult<'a>),
    Packet(LinkId, &'a [u8]),
    ChunkRead(ChunkRequest, Option<&'a [u8]>),
    ChunkPostponed(ChunkRequest),
    FileHashed(BlobId, Option<[u8; 32]>),
}

/// Something for the host to do. Those without a word here are as
/// [the courier's](reprise_courier::Output).
#[derive(Debug, Clone, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Output {
    Commit(Batch),
    Transmit {
        link: LinkId,
        packet: Vec<u8>,
    },
    /// [Load](reprise_courier::store::Store::load_into) a peer. What concerns it waits until then.
    Load(PeerId),
    /// Close the connection to a relay, and make another. The node has already let go of it.
    HangUp(LinkId),
    Call(MessageId),
    ReadChunk(ChunkRequest),
    HashFile(BlobId),
    Notice(Notice),
}

/// News that is not stored, and that nothing depends on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Notice {
    /// A file's progress, or a damaged record.
    Courier(reprise_courier::Notice),
    /// Something that claimed to be from `peer`, or to be its key package, was not taken.
    Refused { peer: Address, why: Refusal },
    /// A relay has accepted this device's login.
    LoggedIn(LinkId),
    /// It has a key package of this device's, so others can now start conversations through it.
    Stocked(LinkId),
    /// The relay or carrier on `link` holds a message, or a member's copy of one to a group.
    Held { id: MessageId, link: LinkId },
    /// It would not hold a packet for `peer`. It is asked again later.
    NotHeld { peer: Address, link: LinkId, why: NotHeld },
    /// Something happened to a packet of someone else's.
    Carrying(Carrying),
    /// A group was joined or left, or its members changed.
    GroupChanged(GroupId),
}

/// What a carrier did with a packet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Carrying {
    /// Stored it.
    Took,
    /// Had no room for it.
    Refused,
    /// Gave a copy to another carrier.
    PassedOn,
    /// Gave it to its recipient.
    HandedOver,
    /// Deleted it: it had expired, or the disk was needed.
    Dropped,
}

/// A message that has arrived. It waits on disk until the app confirms it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Received {
    /// Its [peer](MessageId::peer) is the sender.
    pub id: MessageId,
    /// The group that it was sent to, of which the sender was a member.
    pub group: Option<GroupId>,
    /// What was sent or, with a file, the note about it.
    pub payload: Vec<u8>,
    /// A whole file, checked against its hash. It is deleted when the message is confirmed.
    pub file: Option<File>,
}

/// A message's one terminal event. It waits on disk until the app confirms it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Settled {
    /// What the send returned.
    pub id: MessageId,
    /// The message's [key](reprise_courier::Message::key).
    pub key: Option<String>,
    /// How it ended. In a group it is delivered if every member has it; else this is how it ended
    /// for the first who does not.
    pub outcome: Outcome,
    /// Empty unless it was sent to a device, to be [returned](reprise_courier::Message::returned).
    pub payload: Vec<u8>,
    /// How it ended for each member, if it was sent to a group.
    pub members: Vec<(Address, Outcome)>,
}

/// What a node holds, and what it has dropped since it started.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// The courier's, in which a message to a group counts once for each member.
    pub courier: reprise_courier::Stats,
    /// What it holds for others.
    pub carrying: Capacity,
    /// Its key packages that may yet be used.
    pub key_packages: usize,
    /// How often a message has been sealed.
    pub sealed: u64,
    /// How much it has [refused](Notice::Refused).
    pub refused: u64,
}
