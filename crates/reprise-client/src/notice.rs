//! News for the app that may be missed, kept so that telling it never waits.

use std::{collections::VecDeque, time::Duration};

use parking_lot::{Condvar, Mutex};
use reprise_courier::store::Key;

use crate::{Error, MessageId, PeerId, Result, StoreError};

/// More than the transfers that the default caps allow at once.
const MAX_NOTICES: usize = 256;

/// News that is not stored. A newer notice about the same thing replaces an unread one.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Notice {
    /// The receiver has stored `done` bytes of a file of ours.
    Sending { id: MessageId, done: u64, total: u64 },
    /// This end has stored `done` bytes of a file.
    Receiving { id: MessageId, done: u64, total: u64 },
    /// A record was damaged, and has been set aside.
    Corrupt(Key),
    /// A peer's first link came up, or its last went down.
    Reachable { peer: PeerId, reachable: bool },
    /// An attempt to reach a peer failed, or a connection to it broke. It will be tried again.
    LinkFailed { peer: PeerId, reason: String },
    /// The store could not be written or read. It will be tried again.
    StoreFailed(StoreError),
}

impl Notice {
    fn replaces(&self, older: &Self) -> bool {
        match (self, older) {
            (Self::Sending { id, .. }, Self::Sending { id: other, .. })
            | (Self::Receiving { id, .. }, Self::Receiving { id: other, .. }) => id == other,
            (Self::Reachable { peer, .. }, Self::Reachable { peer: other, .. })
            | (Self::LinkFailed { peer, .. }, Self::LinkFailed { peer: other, .. }) => {
                peer == other
            }
            (Self::StoreFailed(_), Self::StoreFailed(_)) => true,
            _ => self == older,
        }
    }

    fn is_about_the_store(&self) -> bool {
        matches!(self, Self::Corrupt(_) | Self::StoreFailed(_))
    }
}

impl From<reprise_courier::Notice> for Notice {
    fn from(notice: reprise_courier::Notice) -> Self {
        use reprise_courier::Notice::{Corrupt, Receiving, Sending};
        match notice {
            Sending { id, done, total } => Self::Sending { id, done, total },
            Receiving { id, done, total } => Self::Receiving { id, done, total },
            Corrupt(key) => Self::Corrupt(key),
        }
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
}

impl Notices {
    pub fn post(&self, notice: Notice) {
        let unread = &mut self.queue.lock().unread;
        if let Some(older) = unread.iter_mut().rfind(|older| notice.replaces(older)) {
            *older = notice;
            return;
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
        self.queue.lock().closed = true;
        self.changed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::peer_named;

    #[test]
    fn a_flood_is_bounded_and_spares_the_news_of_damage() {
        let notices = Notices::default();
        let damage = Notice::Corrupt(Key { peer: peer_named("bob"), name: [1; _] });
        notices.post(damage.clone());
        for n in 0..1_000 {
            notices.post(Notice::Reachable { peer: peer_named(&n.to_string()), reachable: true });
        }

        let unread: Vec<_> = std::iter::from_fn(|| notices.take(Duration::ZERO).unwrap()).collect();
        assert_eq!((unread.len(), &unread[0]), (MAX_NOTICES, &damage));
    }
}
