//! What an app may read: what was sent to it, by that sender, once, in order, until it confirms it.

use anyhow::{Context, Result, ensure};
use reprise_courier::{Outcome, store::MemoryStore};
use reprise_node::{Named, Node, Received};

use super::{Call, History, Lane, Model, serial_in};
use crate::{
    Tally,
    sealed::{Seen, plan::address},
};

impl Model {
    pub fn check_inbox(
        &mut self,
        device: usize,
        node: &Node,
        store: &MemoryStore,
        tally: &mut Tally,
    ) -> Result<()> {
        let mut listed = 0;
        for message in node.inbox() {
            listed += 1;
            let serial = serial_in(&message.payload).filter(|&serial| serial < self.history.len());
            let serial = serial.with_context(|| format!("{message:?} was never sent"))?;
            check_intact(device, &message, &self.history[serial], store)
                .and_then(|()| self.receive(device, serial, tally))
                .with_context(|| format!("message {serial} is in the inbox"))?;
        }
        let account = &self.accounts[device];
        let confirmed = account.staged.iter().filter(|call| matches!(call, Call::Confirm(_)));
        let (listed, owed) = (listed + confirmed.count(), account.readable.len());
        ensure!(listed == owed, "its inbox has {listed} messages, of {owed}");
        Ok(())
    }

    fn receive(&mut self, device: usize, serial: usize, tally: &mut Tally) -> Result<()> {
        let (account, history) = (&mut self.accounts[device], &mut self.history[serial]);
        if !account.received.insert(serial) {
            ensure!(account.readable.contains(&serial), "it came twice");
            return Ok(());
        }
        account.readable.insert(serial);
        history.read_by.insert(device);
        let never_left = |it: &_| matches!(it, Outcome::Failed { may_have_arrived: false, .. });
        ensure!(!history.outcome_for(device).is_some_and(never_left), "it was said never to leave");

        let letter = &history.letter;
        if letter.lane != Lane::Unordered {
            let before =
                account.last_in_order.insert((letter.from, history.life, letter.lane), serial);
            ensure!(before < Some(serial), "the later {before:?} came before it");
        }
        tally.saw(match (letter.group(), &letter.file) {
            (Some(_), _) => Seen::GroupMessageReceived,
            (_, Some(_)) => Seen::FileReceived,
            _ => Seen::MessageReceived,
        });
        Ok(())
    }
}

fn check_intact(
    reader: usize,
    message: &Received,
    history: &History,
    store: &MemoryStore,
) -> Result<()> {
    let History { letter, on_disk, .. } = history;
    ensure!(*on_disk, "its send was rolled back");
    ensure!(message.id.peer() == address(letter.from).peer(), "another sent it");
    ensure!(letter.readers.contains(&reader), "it was for {:?}", letter.readers);
    ensure!(message.group == letter.group(), "it was sent to {:?}", letter.group());
    ensure!(message.payload == letter.payload, "it was altered");
    let file = message.file.and_then(|file| store.blobs.get(&file.blob));
    ensure!(file == letter.file.as_ref(), "its file was altered");
    Ok(())
}
