//! The checker's own account of every message, kept from what the apps did and could see.

mod inbox;
mod outcome;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use reprise_courier::{MessageId, Priority};
use reprise_node::Settled;
use reprise_seal::GroupId;

use super::Seen;
use crate::Tally;

pub struct Model {
    /// Every send of the run. A payload starts with its place here.
    pub history: Vec<History>,
    accounts: Vec<Account>,
}

/// What one device should have. It starts anew when the store is wiped.
#[derive(Default)]
struct Account {
    life: u32,
    /// Its sends, until their terminal events are confirmed on disk.
    sent: BTreeMap<MessageId, usize>,
    received: BTreeSet<usize>,
    /// Those of them that are not confirmed on disk.
    readable: BTreeSet<usize>,
    /// By sender, the sender's life and lane.
    last_in_order: BTreeMap<(usize, u32, Lane), usize>,
    /// The app's calls that are not on disk. The first `committing` are on their way there.
    staged: Vec<Call>,
    committing: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Call {
    Send(MessageId),
    ConfirmEvent(MessageId),
    Confirm(usize),
}

/// What a message keeps its order in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lane {
    Pair(Priority),
    Group(GroupId),
    Unordered,
}

/// What an app sent.
#[derive(Debug)]
pub struct Letter {
    pub from: usize,
    /// In a group, its members as far as the sender knew.
    pub readers: BTreeSet<usize>,
    pub lane: Lane,
    pub wants_ack: bool,
    pub payload: Vec<u8>,
    pub file: Option<Vec<u8>>,
}

pub struct History {
    pub letter: Letter,
    life: u32,
    on_disk: bool,
    pub cancelled: bool,
    read_by: BTreeSet<usize>,
    pub event: Option<Settled>,
}

impl Letter {
    fn group(&self) -> Option<GroupId> {
        if let Lane::Group(group) = self.lane { Some(group) } else { None }
    }
}

impl Model {
    pub fn new(devices: usize) -> Self {
        Self { history: Vec::new(), accounts: (0..devices).map(|_| Account::default()).collect() }
    }

    /// Whether every message has settled, and every app has confirmed all that it was given.
    pub fn is_at_rest(&self) -> bool {
        self.accounts.iter().all(|account| account.sent.is_empty() && account.readable.is_empty())
    }

    pub fn serial_of(&self, device: usize, id: MessageId) -> usize {
        self.accounts[device].sent[&id]
    }

    pub fn queue(&mut self, id: MessageId, letter: Letter) -> Result<()> {
        let account = &mut self.accounts[letter.from];
        ensure!(account.sent.insert(id, self.history.len()).is_none(), "{id:?} names two messages");
        account.staged.push(Call::Send(id));
        let (life, read_by) = (account.life, BTreeSet::new());
        self.history.push(History {
            letter,
            life,
            on_disk: false,
            cancelled: false,
            read_by,
            event: None,
        });
        Ok(())
    }

    pub fn stage(&mut self, device: usize, call: Call) {
        self.accounts[device].staged.push(call);
    }

    pub fn commit_began(&mut self, device: usize) {
        let account = &mut self.accounts[device];
        account.committing = account.staged.len();
    }

    pub fn commit_landed(&mut self, device: usize) {
        let account = &mut self.accounts[device];
        for call in account.staged.drain(..std::mem::take(&mut account.committing)) {
            match call {
                Call::Send(id) => self.history[account.sent[&id]].on_disk = true,
                Call::ConfirmEvent(id) => drop(account.sent.remove(&id)),
                Call::Confirm(serial) => drop(account.readable.remove(&serial)),
            }
        }
    }

    pub fn roll_back(&mut self, device: usize, tally: &mut Tally) {
        let account = &mut self.accounts[device];
        account.committing = 0;
        for call in account.staged.drain(..) {
            if let Call::Send(id) = call {
                account.sent.remove(&id);
                tally.saw(Seen::RolledBack);
            }
        }
    }

    pub fn wipe(&mut self, device: usize) {
        let account = &mut self.accounts[device];
        *account = Account { life: account.life + 1, ..Account::default() };
    }
}

/// The place in the history that a payload names.
pub fn serial_in(payload: &[u8]) -> Option<usize> {
    Some(u32::from_be_bytes(*payload.first_chunk()?) as usize)
}
