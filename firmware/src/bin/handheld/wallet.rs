//! The tickets that have not been played: one record of the firmware's own, in the leaf's store.

use alloc::{vec, vec::Vec};

use board::Leaf;
use reprise_courier::{
    PeerId, codec,
    store::{Batch, Key},
};
use reprise_leaf::{Error, MessageId, Store};
use reprise_protocol::Ticket;

use crate::{Result, game};

/// So that a phone cannot fill the flash with them.
const MAX_TICKETS: usize = 8;

#[derive(Default)]
pub struct Wallet {
    /// The message that last brought some. A power cut before it is confirmed has it read again.
    last_letter: Option<MessageId>,
    tickets: Vec<Ticket>,
}

impl Wallet {
    /// Returns how many it then holds.
    pub fn add(leaf: &mut Leaf, letter: MessageId, tickets: Vec<Ticket>) -> Result<usize> {
        let mut wallet = Self::read(leaf)?;
        if wallet.last_letter.replace(letter) != Some(letter) {
            wallet.tickets.extend(tickets.into_iter().filter(|it| it.version == game::VERSION));
            wallet.tickets.drain(..wallet.tickets.len().saturating_sub(MAX_TICKETS));
            wallet.write(leaf)?;
        }
        Ok(wallet.tickets.len())
    }

    /// The newest that has not expired. It is gone from the flash, so it can never be played twice.
    pub fn take(leaf: &mut Leaf) -> Result<Option<Ticket>> {
        let (mut wallet, now) = (Self::read(leaf)?, leaf.date().0);
        wallet.tickets.retain(|ticket| ticket.expires_at / 1_000 > now.cast_signed());
        let Some(ticket) = wallet.tickets.pop() else { return Ok(None) };
        wallet.write(leaf).map(|()| Some(ticket))
    }

    /// One that is damaged is empty, which costs only its tickets.
    fn read(leaf: &mut Leaf) -> Result<Self> {
        let records = leaf.store().records_of(key().peer).map_err(Error::Store)?;
        let stored = records.first().and_then(|(_, bytes)| codec::decode(bytes).ok());
        Ok(stored
            .map_or_else(Self::default, |(last_letter, tickets)| Self { last_letter, tickets }))
    }

    fn write(&self, leaf: &mut Leaf) -> Result<()> {
        let records = vec![(key(), Some(codec::encode(&(self.last_letter, &self.tickets))))];
        leaf.store().commit(Batch { records, ..Batch::default() }).map_err(Error::Store)
    }
}

/// Its peer is no point on the curve, and so no device's address.
fn key() -> Key {
    let peer = PeerId::from_bytes(core::array::from_fn(|at| if at == 0 { 2 } else { 0 }));
    Key { peer, name: [Key::LAZY_FROM; _] }
}
