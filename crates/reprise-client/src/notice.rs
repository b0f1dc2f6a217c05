//! News for the app that may be missed, kept so that telling it never waits.

use std::{collections::VecDeque, fmt, time::Duration};

use parking_lot::{Condvar, Mutex};
use reprise_courier::{LinkId, store::Key};
use reprise_seal::FileCipher;

use crate::{
    Address, Carrying, Error, GroupId, MessageId, NotHeld, Rebuff, Refusal, Result, StoreError,
    telemetry::Telemetry,
};

/// More than the messages and transfers that the default caps allow at once.
const MAX_NOTICES: usize = 1_024;

/// News that is not stored. A newer notice about the same thing replaces an unread one.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text covers its fields")]
pub enum Notice {
    /// The receiver has stored `done` bytes of a file of ours.
    Sending { id: MessageId, done: u64, total: u64 },
    /// This end has stored `done` bytes of a file.
    Receiving { id: MessageId, done: u64, total: u64 },
    /// A relay or a carrier holds a message of ours. That is progress, and not delivery.
    Held { id: MessageId, by: Neighbour },
    /// It would not hold what we have for `peer`. It will be asked again.
    NotHeld { peer: Address, by: Neighbour, why: NotHeld },
    /// Something that claimed to be from `peer`, or to be its key package, was not taken.
    Refused { peer: Address, why: Refusal },
    /// A group was joined or left, or its members changed.
    GroupChanged(GroupId),
    /// A leaf has confirmed a pairing.
    Paired(Address),
    /// A leaf will not talk. With [`Rebuff::NotPaired`], each end has now forgotten the other.
    Rebuffed { leaf: Address, why: Rebuff },
    /// This device did something with a packet that it carries for others.
    Carrying(Carrying),
    /// A record was damaged, and has been set aside.
    Corrupt(Key),
    /// A peer's first link came up, or its last went down. Who is there is only their claim.
    Reachable { peer: Address, reachable: bool },
    /// An attempt to reach a peer failed, or a connection to it broke. It will be tried again.
    LinkFailed { peer: Option<Address>, reason: String },
    /// An attempt to reach a relay failed, or the connection to it broke. It will be tried again.
    RelayFailed { relay: String, reason: String },
    /// A relay has taken this client's login and key packages, so others can write to it there.
    RelayReady { relay: String },
    /// A server has become a neighbour and given its key package, so runs can be sealed to it.
    ServerReady { server: Address },
    /// The store could not be written or read. It will be tried again.
    StoreFailed(StoreError),
}

/// Who is at the other end of a link.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Neighbour {
    /// A relay, by the `host:port` that was dialled.
    Relay(String),
    /// A device.
    Device(Address),
}

impl fmt::Display for Neighbour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Relay(name) => name.fmt(f),
            Self::Device(address) => address.fmt(f),
        }
    }
}

impl Notice {
    /// `None` if it is not for the app, or is about a link that `neighbour` has forgotten.
    pub(crate) fn of(
        news: reprise_node::Notice,
        neighbour: impl Fn(LinkId) -> Option<Neighbour>,
    ) -> Option<Self> {
        use reprise_courier::Notice::{Corrupt, Deferred, Receiving, Sending};
        use reprise_node::Notice as News;
        let plain = FileCipher::plain_size;
        Some(match news {
            News::Courier(Sending { id, done, total }) => {
                Self::Sending { id, done: plain(done), total: plain(total) }
            }
            News::Courier(Receiving { id, done, total }) => {
                Self::Receiving { id, done: plain(done), total: plain(total) }
            }
            News::Courier(Corrupt(key)) => Self::Corrupt(key),
            News::Refused { peer, why } => Self::Refused { peer, why },
            News::Courier(Deferred { .. }) | News::LoggedIn(_) => return None,
            News::Stocked(link) => Self::RelayReady { relay: neighbour(link)?.to_string() },
            News::Held { id, link } => Self::Held { id, by: neighbour(link)? },
            News::NotHeld { peer, link, why } => Self::NotHeld { peer, by: neighbour(link)?, why },
            News::Carrying(what) => Self::Carrying(what),
            News::GroupChanged(group) => Self::GroupChanged(group),
        })
    }

    fn replaces(&self, older: &Self) -> bool {
        match (self, older) {
            (Self::Sending { id, .. }, Self::Sending { id: other, .. })
            | (Self::Receiving { id, .. }, Self::Receiving { id: other, .. }) => id == other,
            (Self::Reachable { peer, .. }, Self::Reachable { peer: other, .. }) => peer == other,
            (Self::LinkFailed { peer, .. }, Self::LinkFailed { peer: other, .. }) => peer == other,
            (Self::RelayFailed { relay, .. }, Self::RelayFailed { relay: other, .. }) => {
                relay == other
            }
            (Self::StoreFailed(_), Self::StoreFailed(_)) => true,
            _ => self == older,
        }
    }

    fn is_about_the_store(&self) -> bool {
        matches!(self, Self::Corrupt(_) | Self::StoreFailed(_))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Notices {
    queue: Mutex<Queue>,
    changed: Condvar,
}

#[derive(Debug, Default)]
struct Queue {
    unread: VecDeque<Notice>,
    closed: bool,
    /// It hears of every notice, also those that the app misses.
    telemetry: Option<Telemetry>,
}

impl Notices {
    pub fn new(telemetry: Option<Telemetry>) -> Self {
        Self { queue: Mutex::new(Queue { telemetry, ..Queue::default() }), ..Self::default() }
    }

    pub fn post(&self, notice: Notice) {
        let Queue { unread, telemetry, .. } = &mut *self.queue.lock();
        telemetry.iter().for_each(|telemetry| telemetry.report_notice(&notice));
        // The newer goes to the back, so that a relay's failure is never read after its recovery.
        if let Some(older) = unread.iter().rposition(|older| notice.replaces(older)) {
            unread.remove(older);
        }
        unread.push_back(notice);
        if unread.len() > MAX_NOTICES {
            let least_missed = unread.iter().position(|notice| !notice.is_about_the_store());
            unread.remove(least_missed.unwrap_or(0));
        }
        self.changed.notify_one();
    }

    pub fn take(&self, timeout: Duration) -> Result<Option<Notice>> {
        let mut queue = self.queue.lock();
        let quiet = |queue: &mut Queue| queue.unread.is_empty() && !queue.closed;
        self.changed.wait_while_for(&mut queue, quiet, timeout);
        if queue.closed { Err(Error::Closed) } else { Ok(queue.unread.pop_front()) }
    }

    pub fn close(&self) {
        *self.queue.lock() = Queue { closed: true, ..Queue::default() };
        self.changed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::PeerId;

    #[test]
    fn a_flood_is_bounded_and_spares_the_news_of_damage() {
        let notices = Notices::default();
        let damage = Notice::Corrupt(Key { peer: PeerId::from_bytes([1; 32]), name: [1; _] });
        notices.post(damage.clone());
        for n in 0..2_000 {
            notices.post(Notice::RelayFailed { relay: n.to_string(), reason: String::new() });
        }

        let unread: Vec<_> = std::iter::from_fn(|| notices.take(Duration::ZERO).unwrap()).collect();
        assert_eq!((unread.len(), &unread[0]), (MAX_NOTICES, &damage));
    }
}
