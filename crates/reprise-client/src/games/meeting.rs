//! What a carried run needs beforehand: the server's key package, to be sealed with.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use super::{Core, Options, Result, ledger::Ledger};
use crate::{
    Address, Error, Notice, Timestamp,
    host::Remote,
    link::{
        Relay, Stop, Task,
        relay::{Dialler, Service},
    },
};

/// A package has at least 14 days left when it is given.
const MEET_EVERY: Duration = Duration::from_hours(7 * 24);
/// A network may let HTTP through, and no WebSocket.
const RETRY_AFTER: Duration = Duration::from_hours(1);

/// Makes the device the server's neighbour for a moment.
pub(super) struct Meetings {
    dialler: Arc<Dialler>,
    timeout: Duration,
    /// Held through a meeting.
    last_try: Mutex<Option<Instant>>,
}

impl Meetings {
    pub fn new(url: &str, me: Address, options: &Options) -> Result<Self> {
        let dialler = Dialler::new(url, Service::NeighbourOf(me), options.for_link())
            .map_err(|error| Error::io(format!("use {url} as a server"), error))?;
        Ok(Self { dialler: dialler.into(), timeout: options.timeout, last_try: Mutex::default() })
    }

    /// Whether the server gave its package. What becomes of the link is no news for the app.
    fn meet(&self, host: &Remote, stop: &Stop) -> Result<bool> {
        let (dialler, mut host) = (self.dialler.clone(), host.clone());
        host.notices = Arc::default();
        let (news, ended) = (host.notices.clone(), host.notices.clone());
        let _armed = stop.arm(move || ended.close());
        let link = Task::start("reprise-server", move |stop| dialler.keep_connected(&host, stop))?;
        let news = news.take(self.timeout);
        link.stop();
        Ok(matches!(news?, Some(Notice::ServerReady { .. })))
    }
}

impl Core {
    /// Failing is no error: a carrier can fetch the package, at the cost of a round of meetings.
    pub fn meet_server(&self, stop: &Stop) -> Result<()> {
        let Some(meetings) = self.meetings.as_ref().filter(|_| self.stored_account().is_some())
        else {
            return Ok(());
        };
        let mut last_try = meetings.last_try.lock();
        let (last, now) = self.host.look(|host| Ok((Ledger::read(host)?.met_at, host.now())))?;
        let is_recent = |at: Timestamp| now.since(at).max(at.since(now)) < MEET_EVERY;
        if last.is_some_and(is_recent) || last_try.is_some_and(|at| at.elapsed() < RETRY_AFTER) {
            return Ok(());
        }
        *last_try = Some(Instant::now());
        if meetings.meet(&self.host, stop)? {
            self.host.transact(move |host| Ledger::edit(host, |it, _| it.met_at = Some(now)))?;
            *last_try = None;
        }
        Ok(())
    }
}

impl Options {
    pub(super) fn for_link(&self) -> Relay {
        Relay { extra_roots: self.roots.clone(), ..Relay::default() }
    }
}
