//! Callers that are waiting for something to read.

use std::{
    mem,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    time::{Duration, Instant},
};

use super::{Host, Remote, Reply};
use crate::{Ready, Received, Result, Settled, link::Stop};

/// A part of the inbox and of the terminal events, which has readers of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Tray(pub &'static str);

impl Tray {
    pub const APP: Self = Self("app");
}

/// How a layer on the client keeps what is its own from the app.
pub(crate) trait Sorter: Send {
    fn message(&self, message: &Received) -> Tray;

    fn event(&self, event: &Settled) -> Tray;
}

/// The most of each kind that a reader takes.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Wanted {
    pub tray: Tray,
    pub received: usize,
    pub settled: usize,
}

pub(super) struct Reader {
    wanted: Wanted,
    /// `None` is too far off to count.
    until: Option<Instant>,
    interrupted: Arc<AtomicBool>,
    reply: Reply<Ready>,
}

impl Remote {
    pub fn read(&self, wanted: Wanted, timeout: Duration) -> Result<Ready> {
        self.add_reader(wanted, Instant::now().checked_add(timeout), Arc::default())
    }

    /// Waits until there is something, or until the stop.
    pub fn read_until(&self, wanted: Wanted, stop: &Stop) -> Result<Ready> {
        let interrupted = Arc::new(AtomicBool::new(false));
        let (flag, host) = (interrupted.clone(), self.clone());
        let _armed = stop.arm(move || host.ask(move |_| flag.store(true, SeqCst)));
        self.add_reader(wanted, None, interrupted)
    }

    fn add_reader(
        &self,
        wanted: Wanted,
        until: Option<Instant>,
        interrupted: Arc<AtomicBool>,
    ) -> Result<Ready> {
        self.call(move |host, reply| {
            host.readers.push(Reader { wanted, until, interrupted, reply });
        })
    }
}

impl Host {
    pub(super) fn serve_readers(&mut self) {
        let now = Instant::now();
        for reader in mem::take(&mut self.readers) {
            let ready = self.health.readable().map(|()| self.ready(reader.wanted));
            let has_time =
                reader.until.is_none_or(|until| now < until) && !reader.interrupted.load(SeqCst);
            if has_time && ready.as_ref().is_ok_and(Ready::is_empty) {
                self.readers.push(reader);
            } else {
                reader.reply.send(ready.map_err(Into::into));
            }
        }
    }

    pub(super) fn first_reader_timeout(&self) -> Option<Duration> {
        let first = self.readers.iter().filter_map(|reader| reader.until).min()?;
        Some(first.saturating_duration_since(Instant::now()))
    }

    fn ready(&self, wanted: Wanted) -> Ready {
        let sorter = self.sorter.as_deref();
        let received = self.node.inbox().map(Received::of).filter(|message| {
            sorter.map_or(Tray::APP, |sorter| sorter.message(message)) == wanted.tray
        });
        let settled = self
            .node
            .settled()
            .filter(|event| sorter.map_or(Tray::APP, |sorter| sorter.event(event)) == wanted.tray);
        Ready {
            received: received.take(wanted.received).collect(),
            settled: settled.take(wanted.settled).collect(),
        }
    }
}
