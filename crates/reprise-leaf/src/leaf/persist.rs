//! Between memory and the store. The leaf's one record goes in the node's batches, so a phone and
//! its keys come and go together.

use alloc::vec::Vec;
use core::mem;

use reprise_courier::{
    LoadError, PeerId,
    codec::{DecodeError, decode, encode},
    store::{Batch, Key, Store},
};
use reprise_node::{Input, Notice, Output};
use reprise_seal::{Address, Time};
use serde::{Deserialize, Serialize};

use super::Leaf;
use crate::{Link, wire::Word};

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Phone {
    pub address: Address,
    pub bond: u32,
}

/// Its peer is the curve's neutral point, which is no address, so the node never loads it.
fn key() -> Key {
    let peer = PeerId::from_bytes(core::array::from_fn(|at| u8::from(at == 0)));
    Key { peer, name: [Key::LAZY_FROM; _] }
}

impl<S: Store, L: Link> Leaf<S, L> {
    /// Does all that the node asks, so nothing leaves before what it depends on is stored.
    pub(super) fn flush(&mut self) -> Result<(), S::Error> {
        loop {
            match self.node.poll() {
                Some(Output::Commit(batch)) => {
                    self.commit(batch)?;
                    self.handle(Input::Committed);
                }
                Some(Output::Transmit { packet, .. }) => self.say(&Word::Packet(&packet)),
                Some(Output::Notice(Notice::Refused { why, .. })) => self.last_refusal = Some(why),
                Some(_) => {}
                None if self.has_changed => return self.commit(Batch::default()),
                None => return Ok(()),
            }
        }
    }

    /// Returns the floor. If its record is damaged there is none, and no phone: each pairs again.
    pub(super) fn restore(&mut self) -> Result<Time, S::Error> {
        let records = self.store.records_of(key().peer)?;
        let record = records.iter().find(|&&(found, _)| found == key());
        let floor;
        (floor, self.phones) = match record.map(|(_, bytes)| decode(bytes)) {
            Some(Ok(stored)) => stored,
            Some(Err(DecodeError::Version(format))) => return Err(LoadError { format }.into()),
            Some(Err(DecodeError::Damaged)) | None => (Time::default(), Vec::new()),
        };
        self.store.restore(&mut self.node).map(|()| floor)
    }

    /// As after a power cut, but that it keeps the date and a connection that is under way.
    pub(super) fn recover(&mut self) -> Result<(), S::Error> {
        if self.must_restore {
            self.handle(Input::CommitFailed);
            self.restore()?;
            self.must_restore = false;
        }
        Ok(())
    }

    fn commit(&mut self, mut batch: Batch) -> Result<(), S::Error> {
        if mem::take(&mut self.has_changed) {
            batch.records.push((key(), Some(encode(&(self.calendar.floor(), &self.phones)))));
        }
        self.store.commit(batch).inspect_err(|_| {
            self.must_restore = true;
            // If this fails too, so does each call until it has worked.
            self.recover().ok();
        })
    }
}
