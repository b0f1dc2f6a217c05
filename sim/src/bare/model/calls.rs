//! An app's calls, which take effect when the next commit lands and are undone if it does not.

use anyhow::{Result, ensure};
use reprise_courier::{Answer, MessageId, PeerId};

use super::{History, Model};
use crate::{
    Tally,
    bare::{Seen, letter::Letter},
    clock::Clock,
};

#[derive(Debug, PartialEq, Eq)]
pub enum Call {
    Send,
    Cancel,
    Seal(Vec<u8>),
    Unseal,
    ConfirmEvent,
    Take(Answer),
}

impl Model {
    /// The message that a send with this key must return.
    pub fn holder_of_key(&self, node: usize, to: PeerId, key: &str) -> Option<MessageId> {
        let account = &self.accounts[node];
        account.unsettled.iter().chain(&account.events).copied().find(|&id| {
            id.peer() == to
                && account.sent[&id].letter.key.as_deref() == Some(key)
                && !account.staged.contains(&(id, Call::ConfirmEvent))
        })
    }

    pub fn queue(&mut self, node: usize, id: MessageId, letter: Letter, at: Clock) -> Result<()> {
        self.sends += 1;
        let account = &mut self.accounts[node];
        let history = History {
            turn: self.sends,
            sent_at: at,
            lifetime: letter.lifetime.unwrap_or(account.config.lifetime).as_millis().try_into()?,
            wire_payload: (!letter.needs_sealing).then(|| letter.payload.clone()),
            letter,
            ..History::default()
        };
        ensure!(account.sent.insert(id, history).is_none(), "{id:?} names two messages");
        account.unsettled.insert(id);
        self.stage(node, id, Call::Send);
        Ok(())
    }

    pub fn stage(&mut self, node: usize, id: MessageId, call: Call) {
        self.accounts[node].staged.push((id, call));
    }

    pub fn commit_began(&mut self, node: usize) {
        let account = &mut self.accounts[node];
        account.committing = account.staged.len();
    }

    pub fn commit_landed(&mut self, node: usize) -> Result<()> {
        let account = &mut self.accounts[node];
        let landed: Vec<_> =
            account.staged.drain(..std::mem::take(&mut account.committing)).collect();
        landed.into_iter().try_for_each(|(id, call)| self.apply(node, id, call))
    }

    pub fn roll_back(&mut self, node: usize, tally: &mut Tally) {
        let account = &mut self.accounts[node];
        account.committing = 0;
        for (id, _) in account.staged.drain(..).filter(|(_, call)| *call == Call::Send) {
            account.sent.remove(&id);
            account.unsettled.remove(&id);
            tally.saw(Seen::RolledBack);
        }
    }

    fn apply(&mut self, node: usize, id: MessageId, call: Call) -> Result<()> {
        let account = &mut self.accounts[node];
        match call {
            Call::Send => account.history(id)?.on_disk = true,
            Call::Cancel => account.history(id)?.cancelled = true,
            Call::Seal(sealed) => account.history(id)?.wire_payload = Some(sealed),
            Call::Unseal => account.history(id)?.wire_payload = None,
            Call::ConfirmEvent => ensure!(account.events.remove(&id), "{id:?} was confirmed twice"),
            Call::Take(answer) => {
                ensure!(account.readable.remove(&id), "{id:?} was taken twice");
                self.incoming(node, id)?.answer = Some(answer);
            }
        }
        Ok(())
    }
}
