//! What a host tells the engine, and what the engine asks of it.

use alloc::vec::Vec;

use crate::{
    BlobId, CallResult, Capacity, Holder, LinkId, LinkInfo, MessageId, PeerId,
    store::{Batch, Key},
};

/// Something that happened.
#[derive(Debug, Clone, Copy)]
pub enum Input<'a> {
    /// Only time has passed.
    Tick,
    /// The last [`Output::Commit`] is on disk.
    Committed,
    /// It is not, or may not be. The engine forgets all that it had loaded, as if it had crashed,
    /// and keeps its links; [restore](crate::store::Store::restore) it before anything else.
    CommitFailed,
    /// A link works, and its peer is loaded. Whatever was backing off is sent at once.
    LinkUp(LinkId, LinkInfo),
    /// The same, for a link through a relay or a carrier, which keeps packets for the peer.
    HolderUp(LinkId, LinkInfo, Holder),
    /// That holder has stored a packet of a message, and has others of it to answer for.
    Holding(LinkId, MessageId),
    /// It has stored all that it was given of a message.
    Held(LinkId, MessageId),
    /// It has no room for more of a file, which waits for longer each time.
    NotHeld(LinkId, MessageId),
    /// A link's cost has changed.
    LinkCosts(LinkId, u32),
    /// A link is gone. What was in flight on it has not used up an attempt.
    LinkDown(LinkId),
    /// A link can take no more for now. The less a link buffers, the sooner a message can pass a
    /// file.
    LinkFull(LinkId),
    /// It can again.
    LinkReady(LinkId),
    /// [Calls](Output::Call) can be made to a peer, or its network is back: its backoff ends.
    LineUp(PeerId),
    /// They cannot.
    LineDown(PeerId),
    /// A call is over.
    Called(MessageId, CallResult<'a>),
    /// A packet arrived.
    Packet(LinkId, &'a [u8]),
    /// The bytes that [`Output::ReadChunk`] asked for, or `None` if they are gone for good.
    ChunkRead(ChunkRequest, Option<&'a [u8]>),
    /// They cannot be read just now. The chunk counts as lost on the way, and is asked for again.
    ChunkPostponed(ChunkRequest),
    /// The SHA-256 that [`Output::HashFile`] asked for, or `None` if the blob cannot be read, in
    /// which case the file is dropped and its sender sends it again.
    FileHashed(BlobId, Option<[u8; 32]>),
}

/// Something for the host to do.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Output {
    /// Write this, then report [`Input::Committed`] or [`Input::CommitFailed`]. There is no other
    /// output until then, so nothing leaves that the disk could not account for after a crash.
    Commit(Batch),
    /// Hand a packet to a link.
    Transmit {
        /// Which.
        link: LinkId,
        /// No larger than the link's MTU.
        packet: Vec<u8>,
        /// The message of ours that it is all or part of. A reply is part of none.
        message: Option<MessageId>,
    },
    /// Take a [callable](crate::Message::callable) message's [payload](crate::Courier::payload) to
    /// its peer, then report [`Input::Called`], without fail: the peer gets no other call until then.
    Call(MessageId),
    /// Read part of a file, then report [`Input::ChunkRead`].
    ReadChunk(ChunkRequest),
    /// Hash a file that has arrived, then report [`Input::FileHashed`]. There is no hurry.
    HashFile(BlobId),
    /// Tell the app, if it cares.
    Notice(Notice),
}

/// A part of a file that is about to be sent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct ChunkRequest {
    pub blob: BlobId,
    pub offset: u64,
    pub len: usize,
    pub(super) link: LinkId,
    pub(super) id: MessageId,
    pub(super) index: u64,
}

/// News that is not stored, and that nothing depends on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Notice {
    /// The receiver has stored `done` bytes of a file of ours.
    Sending { id: MessageId, done: u64, total: u64 },
    /// This end has stored `done` bytes of a file.
    Receiving { id: MessageId, done: u64, total: u64 },
    /// The receiver put off a message of ours. It will be asked again, and may do so again.
    Deferred { id: MessageId, why: Deferral },
    /// A record was damaged, and has been set aside.
    Corrupt(Key),
}

/// Why a receiver neither took a message nor rejected it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Deferral {
    /// It has no room for the message, or cannot open it yet.
    Full,
    /// It has stored the message, and waits for its app's answer. This is not told of files.
    NotYet,
}

/// What a courier holds, and what it has dropped since it started.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Unsettled messages, and reservations.
    pub outbox: Capacity,
    /// Unsettled files.
    pub media_outbox: Capacity,
    /// Unconfirmed messages.
    pub inbox: Capacity,
    /// Files that are arriving or unconfirmed.
    pub media_inbox: Capacity,
    /// Entries in the retry schedule: one for each unsettled message or file.
    pub scheduled: usize,
    /// Unconfirmed terminal events.
    pub events: usize,
    /// Peers whose records are in memory.
    pub loaded_peers: usize,
    /// Packets and frames that could not be read.
    pub malformed: u64,
    /// Messages and chunks that there was no room for, and that must be sent again.
    pub turned_away: u64,
    /// Records that were set aside.
    pub corrupt: u64,
}

/// A peer's records were written by a newer release. Nothing of them was loaded or touched.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the store holds records of format {format}, which needs a newer release of Reprise")]
pub struct LoadError {
    /// The format that was found.
    pub format: u8,
}
