//! One replay at a time for each ticket, so that sending it many times cannot take many slots.

use std::{
    collections::{HashMap, hash_map::Entry},
    sync::Arc,
};

use parking_lot::Mutex;
use tokio::sync::watch;

use crate::tickets::TicketId;

/// The tickets that this node is judging. One gets a channel only when somebody waits for it.
#[derive(Clone, Default)]
pub(crate) struct Turns(Arc<Mutex<HashMap<i64, Option<watch::Sender<()>>>>>);

/// The right to judge a ticket. Dropping it wakes all who wait for that.
pub(super) struct Turn {
    turns: Turns,
    ticket: TicketId,
}

impl Turns {
    /// Takes a ticket's turn, or fails with the end of the one under way.
    pub(super) fn take(&self, ticket: TicketId) -> Result<Turn, impl Future<Output = ()> + use<>> {
        match self.0.lock().entry(ticket.0) {
            Entry::Vacant(free) => {
                free.insert(None);
                Ok(Turn { turns: self.clone(), ticket })
            }
            Entry::Occupied(taken) => {
                let mut ended = taken.into_mut().get_or_insert_default().subscribe();
                Err(Box::pin(async move { while ended.changed().await.is_ok() {} }))
            }
        }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.turns.0.lock().remove(&self.ticket.0);
    }
}
