//! Which of a client's messages and terminal events are the layer's, and not the app's.

use std::collections::BTreeSet;

use reprise_protocol::Letter;
use serde::de::DeserializeOwned;

use super::{
    account::{ACCOUNT, Account},
    ledger::{self, LEDGER, Ledger},
};
use crate::{
    Address, Failure, Named, Outcome, PeerId, Received, Result, Settled,
    host::{Host, Sorter, Tray},
    store::{
        ClientStore,
        named::{self, Stored},
    },
};

pub(super) const VERDICTS: Tray = Tray("verdicts");
pub(super) const CHALLENGES: Tray = Tray("challenges");
/// What the layer deals with by itself.
pub(super) const CHORES: Tray = Tray("chores");

/// Starts the key of every message that the layer sends. No key that is text starts so.
const MARK: &str = "\0games ";

/// Why the layer sent a message. It is kept in the message's key.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Run,
    RunOfLeaf(Address),
    /// Nothing follows from how it ends.
    Letter,
}

impl Purpose {
    pub fn key(self, unique: &str) -> String {
        match self {
            Self::Run => format!("{MARK}run {unique}"),
            Self::RunOfLeaf(leaf) => format!("{MARK}{leaf} {unique}"),
            Self::Letter => format!("{MARK}letter {unique}"),
        }
    }

    /// With what made the key unique.
    pub fn of(event: &Settled) -> Option<(Self, &str)> {
        let (purpose, unique) = event.key.as_deref()?.strip_prefix(MARK)?.split_once(' ')?;
        let purpose = match purpose {
            "run" => Self::Run,
            other => other.parse().map_or(Self::Letter, Self::RunOfLeaf),
        };
        Some((purpose, unique))
    }
}

struct Sorting {
    server: Option<PeerId>,
    leaves: BTreeSet<Address>,
}

impl Sorter for Sorting {
    fn message(&self, message: &Received) -> Tray {
        if message.group.is_some() || message.file_size.is_some() {
            return Tray::APP;
        }
        let is_served = self.leaves.contains(&message.from);
        match Letter::decode(&message.payload) {
            Ok(Letter::Challenge(_)) => CHALLENGES,
            Ok(Letter::WantTickets { .. } | Letter::Run(_)) if is_served => CHORES,
            _ => Tray::APP,
        }
    }

    fn event(&self, event: &Settled) -> Tray {
        let lost_its_key =
            matches!(event.outcome, Outcome::Failed { reason: Failure::Corrupt, .. });
        match Purpose::of(event) {
            Some((Purpose::Run, _)) => VERDICTS,
            Some(_) => CHORES,
            None if lost_its_key && Some(event.id.peer()) == self.server => VERDICTS,
            None => Tray::APP,
        }
    }
}

/// For a store that has had games open, so that an app which reads first takes nothing of theirs.
pub(crate) fn stored_sorter(store: &mut dyn ClientStore) -> Result<Option<Box<dyn Sorter>>> {
    fn read<T: DeserializeOwned>(store: &mut dyn ClientStore, name: &str) -> Result<Option<T>> {
        match named::read(store, named::key(name))? {
            Stored::Value(value) => Ok(Some(ledger::decode(&value)?)),
            Stored::Missing | Stored::Damaged => Ok(None),
        }
    }
    let Some(Ledger { leaves, .. }) = read(store, LEDGER)? else { return Ok(None) };
    let server = read(store, ACCOUNT)?.map(|account: Account| account.server.peer());
    Ok(Some(Box::new(Sorting { server, leaves })))
}

/// Follows what is on disk.
pub(super) fn install(host: &mut Host) -> Result<()> {
    host.sorter = stored_sorter(&mut *host.store)?;
    Ok(())
}
