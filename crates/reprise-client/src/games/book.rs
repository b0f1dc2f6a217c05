//! The stock of tickets for one version of a game, and when to ask for more. It does no I/O.

use std::{cmp::Reverse, time::Duration};

use reprise_protocol::Ticket;
use serde::{Deserialize, Serialize};

use super::api::from_text;
use crate::Timestamp;

/// The last part of a ticket's life, two days of thirty, is left for its run to arrive in.
const RESERVED_PART: i64 = 15;
/// Whatever a server says.
const MAX_SIZE: usize = 1_000;
const MIN_RENEWAL: Duration = Duration::from_secs(60);

/// A game at one version.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Edition {
    pub game: String,
    pub version: String,
}

/// A ticket, as the server writes it.
#[derive(Deserialize)]
pub(super) struct Issued {
    id: String,
    #[serde(deserialize_with = "from_text")]
    seed: u64,
    issued_at: jiff::Timestamp,
    expires_at: jiff::Timestamp,
}

/// The server's answer to a book's id.
#[derive(Deserialize)]
pub(super) struct Refill {
    pub tickets: Vec<Issued>,
    size: usize,
    renew_after_secs: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Book {
    pub edition: Edition,
    pub is_kept_up: bool,
    /// On disk before it is sent, and until its tickets are, so that a lost answer costs nothing.
    pub asking_as: Option<String>,
    /// Newest first.
    tickets: Vec<Stocked>,
    last_refill: Option<Terms>,
}

#[derive(Serialize, Deserialize)]
struct Stocked {
    ticket: Ticket,
    /// By the server's clock.
    use_by: i64,
}

#[derive(Serialize, Deserialize)]
struct Terms {
    at: Timestamp,
    size: usize,
    renew_after: Duration,
    was_short: bool,
}

impl Issued {
    pub fn issued_at(&self) -> i64 {
        self.issued_at.as_millisecond()
    }

    pub fn ticket(self, edition: &Edition) -> Ticket {
        let (Self { id, seed, expires_at, .. }, Edition { game, version }) =
            (self, edition.clone());
        Ticket { id, game, version, seed, expires_at: expires_at.as_millisecond() }
    }
}

impl Book {
    pub fn new(edition: Edition) -> Self {
        Self { edition, is_kept_up: true, asking_as: None, tickets: Vec::new(), last_refill: None }
    }

    pub fn is_empty(&self) -> bool {
        self.tickets.is_empty()
    }

    /// For a new player, who cannot spend these tickets, nor those that are on their way.
    pub fn empty(&mut self) {
        *self = Self { is_kept_up: self.is_kept_up, ..Self::new(self.edition.clone()) };
    }

    /// The rest are not deleted, since it may be the clock that is wrong.
    pub fn usable(&self, server_time: i64) -> usize {
        self.tickets.partition_point(|stocked| server_time < stocked.use_by)
    }

    pub fn newest(&self, server_time: i64) -> impl Iterator<Item = Ticket> {
        self.tickets[..self.usable(server_time)].iter().map(|stocked| stocked.ticket.clone())
    }

    pub fn remove_newest(&mut self, count: usize) {
        self.tickets.drain(..count);
    }

    pub fn take(&mut self, server_time: i64) -> Option<Ticket> {
        (self.usable(server_time) > 0).then(|| self.tickets.remove(0).ticket)
    }

    /// Zero if it is time to ask.
    pub fn due_in(&self, now: Timestamp, server_time: i64) -> Duration {
        let Some(terms) = self.last_refill.as_ref().filter(|_| self.asking_as.is_none()) else {
            return Duration::ZERO;
        };
        if self.usable(server_time) <= terms.size / 2 && !terms.was_short {
            return Duration::ZERO;
        }
        terms.renew_after.saturating_sub(Duration::from_millis(now.0.abs_diff(terms.at.0)))
    }

    /// Only the first answer to an id is taken: its tickets may have been played since.
    pub fn refill(&mut self, id: &str, refill: Refill, now: Timestamp, server_time: i64) {
        if self.asking_as.take_if(|asked| asked == id).is_none() {
            return;
        }
        let (size, got_none) = (refill.size.min(MAX_SIZE), refill.tickets.is_empty());
        for issued in refill.tickets {
            let (issued_at, ticket) = (issued.issued_at(), issued.ticket(&self.edition));
            let use_by = ticket.expires_at - (ticket.expires_at - issued_at) / RESERVED_PART;
            self.tickets.push(Stocked { ticket, use_by });
        }
        self.tickets.sort_by_key(|stocked| Reverse(stocked.use_by));
        self.tickets.truncate(size);
        self.last_refill = Some(Terms {
            at: now,
            size,
            renew_after: Duration::from_secs(refill.renew_after_secs).max(MIN_RENEWAL),
            was_short: got_none || self.usable(server_time) < size.max(1),
        });
    }
}
