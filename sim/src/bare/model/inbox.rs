//! What a receiving app may see: each message once, intact, in order, and until it is confirmed.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use reprise_courier::{Capacity, Courier, Outcome, Received, store::MemoryStore};

use super::{Call, Model};
use crate::{
    Tally,
    bare::{Seen, plan::node_of},
};

impl Model {
    pub fn check_inbox(
        &mut self,
        node: usize,
        courier: &Courier,
        store: &MemoryStore,
        tally: &mut Tally,
    ) -> Result<()> {
        let (mut messages, mut files) = (Capacity::default(), Capacity::default());
        let mut last_listed = BTreeMap::new();
        for message @ Received { id, payload, file } in courier.inbox() {
            let history = self.incoming(node, *id)?;
            let letter = &history.letter;
            ensure!(history.sent_as.contains(payload), "{id:?} is not what was sent");
            let stored = file.map(|file| (file.size, file.sha256, store.blobs.get(&file.blob)));
            let sent = letter.attachment.as_ref();
            let sent = sent.map(|sent| (sent.file.size, sent.file.sha256, Some(&sent.bytes)));
            ensure!(stored == sent, "the file of {id:?} is not what was sent");
            if letter.is_ordered() {
                let before = last_listed.insert((id.peer(), letter.priority), history.turn);
                ensure!(before < Some(history.turn), "{id:?} is listed out of order");
            }
            let used = if letter.is_file() { &mut files } else { &mut messages };
            used.count += 1;
            used.bytes += payload.len() as u64 + letter.file_size();

            if history.received {
                ensure!(self.accounts[node].readable.contains(id), "{id:?} was received twice");
            } else {
                self.receive(node, message, tally).with_context(|| format!("{id:?} arrived"))?;
            }
        }

        let (account, stats) = (&self.accounts[node], courier.stats());
        let listed = messages.count + files.count;
        let taken = account.staged_count(|call| matches!(call, Call::Take(_)));
        let owed =
            account.readable.len().checked_sub(taken).context("it took an unlisted message")?;
        ensure!(listed == owed, "its inbox lists {listed} messages, of {owed}");
        for (cap, used) in [
            (account.config.inbox, [messages, stats.inbox]),
            (account.config.media_inbox, [files, stats.media_inbox]),
        ] {
            ensure!(used.iter().all(|&used| cap.holds(used)), "an inbox is over its cap: {used:?}");
        }
        Ok(())
    }

    fn receive(&mut self, node: usize, message: &Received, tally: &mut Tally) -> Result<()> {
        let history = self.incoming(node, message.id)?;
        history.received = true;
        if let Some(Outcome::Failed { may_have_arrived, .. }) = history.outcome {
            ensure!(may_have_arrived, "its sender was told that it could not");
            tally.saw(Seen::ReceivedThoughFailed);
        }
        let (letter, turn) = (&history.letter, history.turn);
        ensure!(letter.attachment.iter().all(|file| file.has_true_hash()), "its hash is wrong");
        tally.saw(if letter.is_file() { Seen::FileReceived } else { Seen::MessageReceived });

        let lane = letter.is_ordered().then_some((node_of(message.id.peer()), letter.priority));
        let account = &mut self.accounts[node];
        account.readable.insert(message.id);
        let before = lane.and_then(|lane| account.last_in_order.insert(lane, turn));
        ensure!(before < Some(turn), "a later message came before it");
        Ok(())
    }
}
