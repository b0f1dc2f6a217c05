//! Callers that are waiting for something to read.

use std::{
    mem,
    time::{Duration, Instant},
};

use super::{Host, Reply};
use crate::{Ready, Received};

/// The most of each kind that a reader takes.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Wanted {
    pub received: usize,
    pub settled: usize,
}

pub(super) struct Reader {
    wanted: Wanted,
    /// `None` is too far off to count.
    until: Option<Instant>,
    reply: Reply<Ready>,
}

impl Host {
    pub fn read(&mut self, wanted: Wanted, until: Option<Instant>, reply: Reply<Ready>) {
        self.readers.push(Reader { wanted, until, reply });
    }

    pub(super) fn serve_readers(&mut self) {
        let now = Instant::now();
        for reader in mem::take(&mut self.readers) {
            let ready = self.health.readable().map(|()| self.ready(reader.wanted));
            let has_time = reader.until.is_none_or(|until| now < until);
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
        Ready {
            received: self.node.inbox().take(wanted.received).map(Received::of).collect(),
            settled: self.node.settled().take(wanted.settled).collect(),
        }
    }
}
