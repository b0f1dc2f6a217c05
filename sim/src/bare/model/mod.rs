//! The checker's own account of every message. It is kept from what the apps did, which commits
//! landed and what the apps could see, and takes none of the engine's bookkeeping on trust.

mod calls;
mod inbox;
mod outbox;
mod outcome;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use reprise_courier::{Answer, BlobId, Config, MessageId, Outcome, Priority};

pub use calls::Call;

use crate::{
    bare::{
        letter::Letter,
        plan::{node_of, peer_id},
    },
    clock::Clock,
};

pub struct Model {
    accounts: Vec<Account>,
    sends: u64,
}

/// What one node should have.
#[derive(Default)]
struct Account {
    config: Config,
    /// Every message that it queued, but for those that were rolled back.
    sent: BTreeMap<MessageId, History>,
    /// Those with no terminal event yet.
    unsettled: BTreeSet<MessageId>,
    /// Those whose terminal event is not confirmed on disk.
    events: BTreeSet<MessageId>,
    /// Messages that it received, and has not confirmed on disk.
    readable: BTreeSet<MessageId>,
    /// The turn of the last ordered message that it received, by sender and priority.
    last_in_order: BTreeMap<(usize, Priority), u64>,
    /// The app's calls that are not on disk. The first `committing` are on their way there.
    staged: Vec<(MessageId, Call)>,
    committing: usize,
    unreadable: BTreeSet<BlobId>,
}

/// All that has happened to one message, at both ends. A call counts once it is on disk.
#[derive(Default)]
struct History {
    letter: Letter,
    /// Its place among all the sends of the run.
    turn: u64,
    sent_at: Clock,
    lifetime: u64,
    on_disk: bool,
    cancelled: bool,
    /// What a frame may carry now: nothing while it waits to be sealed.
    wire_payload: Option<Vec<u8>>,
    /// What frames have carried.
    sent_as: Vec<Vec<u8>>,
    packets: u32,
    outcome: Option<Outcome>,
    received: bool,
    /// What the receiving app said as it confirmed it.
    answer: Option<Answer>,
}

impl Model {
    pub fn new(configs: &[Config]) -> Self {
        let account = |config: &Config| Account { config: config.clone(), ..Account::default() };
        Self { accounts: configs.iter().map(account).collect(), sends: 0 }
    }

    /// Whether every message has settled, and every app has confirmed all that it was given.
    pub fn is_at_rest(&self) -> bool {
        self.accounts.iter().all(|account| {
            account.unsettled.is_empty() && account.events.is_empty() && account.readable.is_empty()
        })
    }

    /// Every message with no terminal event, and its sender.
    pub fn unsettled(&self) -> impl Iterator<Item = (usize, MessageId)> {
        let accounts = self.accounts.iter().enumerate();
        accounts.flat_map(|(node, account)| account.unsettled.iter().map(move |&id| (node, id)))
    }

    pub fn outcome(&self, node: usize, id: MessageId) -> Option<&Outcome> {
        self.accounts[node].sent.get(&id)?.outcome.as_ref()
    }

    /// Whether it is a file, and its receiver may be keeping part of another that was given up.
    pub fn may_wait_for_abandoned_file(&self, node: usize, id: MessageId) -> bool {
        let mut all = self.accounts.iter().flat_map(|account| &account.sent);
        self.accounts[node].sent[&id].letter.is_file()
            && all.any(|(other, history)| {
                let abandoned =
                    history.outcome.is_some() && history.packets > 0 && !history.received;
                other.peer() == id.peer() && history.letter.is_file() && abandoned
            })
    }

    pub fn note_unreadable(&mut self, node: usize, blob: BlobId) {
        self.accounts[node].unreadable.insert(blob);
    }

    /// The history of a message that `node` knows as a receiver.
    fn incoming(&mut self, node: usize, id: MessageId) -> Result<&mut History> {
        self.accounts[node_of(id.peer())].history(id.at_other_end(peer_id(node)))
    }
}

impl Account {
    fn history(&mut self, id: MessageId) -> Result<&mut History> {
        self.sent
            .get_mut(&id)
            .with_context(|| format!("{id:?} was never queued, or was rolled back"))
    }

    fn staged_count(&self, wanted: impl Fn(&Call) -> bool) -> usize {
        self.staged.iter().filter(|(_, call)| wanted(call)).count()
    }
}
