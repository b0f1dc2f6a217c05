use reprise_client::{Address, Carrying, GroupId, MessageId, Notice as News};

/// News that is not stored. A newer notice about the same thing replaces an unread one.
#[derive(uniffi::Enum)]
pub enum Notice {
    /// The receiver has stored `done` bytes of a file of ours.
    Sending { id: MessageId, done: u64, total: u64 },
    /// This end has stored `done` bytes of a file.
    Receiving { id: MessageId, done: u64, total: u64 },
    /// A relay or a carrier holds a message of ours. That is progress, and not delivery.
    Held { id: MessageId, holder: String },
    /// It would not hold what we have for `peer`. It will be asked again.
    NotHeld { peer: Address, holder: String, reason: String },
    /// Something that claimed to be from `peer` was not taken.
    Refused { peer: Address, reason: String },
    /// A group was joined or left, or its members changed.
    GroupChanged { group: GroupId },
    /// This device did something with a packet that it carries for others.
    Carried { what: Carrying },
    /// A record was damaged, and has been set aside.
    Corrupt,
    /// A peer's first link came up, or its last went down. Who is there is only their claim.
    Reachable { peer: Address, reachable: bool },
    /// An attempt to reach a peer failed. It will be tried again.
    LinkFailed { peer: Option<Address>, reason: String },
    /// An attempt to reach a relay failed, or the connection broke. It will be tried again.
    RelayFailed { relay: String, reason: String },
    /// A relay has this client's key packages, so others can write to it there.
    RelayReady { relay: String },
    /// The store could not be written or read. It will be tried again.
    StoreFailed { reason: String },
    /// News that has no form of its own in these bindings.
    Other { description: String },
}

/// What a carrier did with a packet.
#[uniffi::remote(Enum)]
enum Carrying {
    Took,
    Refused,
    PassedOn,
    HandedOver,
    Dropped,
}

impl From<News> for Notice {
    fn from(news: News) -> Self {
        match news {
            News::Sending { id, done, total } => Self::Sending { id, done, total },
            News::Receiving { id, done, total } => Self::Receiving { id, done, total },
            News::Held { id, by } => Self::Held { id, holder: by.to_string() },
            News::NotHeld { peer, by, why } => {
                Self::NotHeld { peer, holder: by.to_string(), reason: why.to_string() }
            }
            News::Refused { peer, why } => Self::Refused { peer, reason: why.to_string() },
            News::GroupChanged(group) => Self::GroupChanged { group },
            News::Carrying(what) => Self::Carried { what },
            News::Corrupt(_) => Self::Corrupt,
            News::Reachable { peer, reachable } => Self::Reachable { peer, reachable },
            News::LinkFailed { peer, reason } => Self::LinkFailed { peer, reason },
            News::RelayFailed { relay, reason } => Self::RelayFailed { relay, reason },
            News::RelayReady { relay } => Self::RelayReady { relay },
            News::StoreFailed(error) => Self::StoreFailed { reason: error.to_string() },
            other => Self::Other { description: format!("{other:?}") },
        }
    }
}
