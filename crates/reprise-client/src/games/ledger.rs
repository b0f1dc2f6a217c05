//! What the layer keeps in the client's store. It is read and written on the host's thread.

use std::collections::BTreeSet;

use reprise_courier::codec::{self, DecodeError};
use reprise_protocol::Ticket;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{
    book::{Book, Edition},
    leaves::Want,
};
use crate::{Address, Result, StoreError, Timestamp, host::Host, store::LoadError};

pub(super) const LEDGER: &str = "games/ledger";
/// More games and versions than one player keeps up with.
const MAX_BOOKS: usize = 64;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Ledger {
    /// The most recently used is last.
    pub books: Vec<Book>,
    /// Each has left the stock, and its run is not in the outbox yet.
    pub playing: Vec<Ticket>,
    pub leaves: BTreeSet<Address>,
    pub wants: Vec<Want>,
    /// The versions whose module is stored, oldest first.
    pub modules: Vec<Edition>,
    pub clock: Option<Reading>,
    /// When the server last gave its key package.
    pub met_at: Option<Timestamp>,
}

/// What the two clocks said at one moment. Tickets are timed by the server's, so the device's need
/// only run at the right speed.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Reading {
    pub server: i64,
    pub device: Timestamp,
}

impl Ledger {
    /// A store that has a ledger keeps the layer's messages from the app from its start.
    pub fn begin(host: &mut Host) -> Result<()> {
        if host.record(LEDGER)?.is_none() {
            Self::default().write(host);
        }
        Ok(())
    }

    pub fn read(host: &mut Host) -> Result<Self> {
        Ok(read(host, LEDGER)?.unwrap_or_default())
    }

    pub fn write(&self, host: &mut Host) {
        write(host, LEDGER, self);
    }

    pub fn edit<T>(host: &mut Host, edit: impl FnOnce(&mut Self, &mut Host) -> T) -> Result<T> {
        let mut ledger = Self::read(host)?;
        let made = edit(&mut ledger, host);
        ledger.write(host);
        Ok(made)
    }

    pub fn server_time(&self, now: Timestamp) -> i64 {
        let Reading { server, device } = self.clock.unwrap_or_default();
        server.saturating_add_unsigned(now.0.saturating_sub(device.0))
    }

    /// By the device's clock.
    pub fn expiry_of(&self, ticket: &Ticket) -> Timestamp {
        let Reading { server, device } = self.clock.unwrap_or_default();
        Timestamp(device.0.saturating_add_signed(ticket.expires_at.saturating_sub(server)))
    }

    /// Any from before a player signs in or is made are those of another, or of a damaged record.
    pub fn forget_tickets(&mut self) {
        self.books.iter_mut().for_each(Book::empty);
    }

    pub fn book(&mut self, edition: &Edition) -> Option<&mut Book> {
        self.books.iter_mut().find(|book| book.edition == *edition)
    }

    /// Makes a version the one of its game that is kept stocked. The tickets of the others stay,
    /// and asking for more of them would only use up the game's allowance.
    pub fn use_book(&mut self, edition: &Edition) -> &mut Book {
        let found = self.books.extract_if(.., |book| book.edition == *edition).next();
        let mut book = found.unwrap_or_else(|| Book::new(edition.clone()));
        book.is_kept_up = true;
        let others = self.books.iter_mut().filter(|other| other.edition.game == edition.game);
        others.for_each(|other| other.is_kept_up = false);
        if self.books.len() >= MAX_BOOKS {
            self.books.remove(self.books.iter().position(Book::is_empty).unwrap_or(0));
        }
        self.books.push_mut(book)
    }
}

pub(super) fn read<T: DeserializeOwned>(host: &mut Host, name: &str) -> Result<Option<T>> {
    Ok(host.record(name)?.as_deref().map(decode).transpose()?)
}

pub(super) fn write(host: &mut Host, name: &str, value: &impl Serialize) {
    host.set_record(name, Some(codec::encode(value)));
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, StoreError> {
    codec::decode(bytes).map_err(|error| match error {
        DecodeError::Version(format) => LoadError { format }.into(),
        DecodeError::Damaged => StoreError::Damaged("a record of its games is malformed".into()),
    })
}
