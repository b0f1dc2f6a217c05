//! Terminal events: one for each message, which never changes and is true.

use anyhow::{Context, Result, ensure};
use reprise_courier::{Acknowledge, Answer, Courier, Failure, Outcome, Settled, WhenFull};

use super::{Account, Call, History, Model};
use crate::{
    Tally,
    bare::{Seen, plan::node_of},
    clock::Clock,
};

impl Model {
    pub fn check_events(
        &mut self,
        node: usize,
        courier: &Courier,
        clock: Clock,
        tally: &mut Tally,
    ) -> Result<()> {
        let mut listed = 0;
        for event @ Settled { id, outcome, .. } in courier.settled() {
            listed += 1;
            let account = &mut self.accounts[node];
            if let Some(first) = &account.history(*id)?.outcome {
                ensure!(first == outcome, "{id:?} settled as {first:?}, then as {outcome:?}");
                ensure!(account.events.contains(id), "{id:?} has a second terminal event");
            } else {
                self.check_new_event(node, event, clock).with_context(|| format!("{event:?}"))?;
                self.record(node, event, tally)?;
            }
        }
        let account = &self.accounts[node];
        let confirmed = account.staged_count(|call| *call == Call::ConfirmEvent);
        let owed = account
            .events
            .len()
            .checked_sub(confirmed)
            .context("it confirmed an unlisted event")?;
        ensure!(listed == owed, "it lists {listed} terminal events, of {owed}");
        Ok(())
    }

    fn record(&mut self, node: usize, event: &Settled, tally: &mut Tally) -> Result<()> {
        let account = &mut self.accounts[node];
        account.history(event.id)?.outcome = Some(event.outcome.clone());
        account.unsettled.remove(&event.id);
        account.events.insert(event.id);
        tally.saw(Seen::of(&event.outcome).context("an outcome that nothing here causes")?);
        if matches!(event.outcome, Outcome::Failed { may_have_arrived: false, .. }) {
            tally.saw(Seen::FailedWithoutLeaving);
        }
        Ok(())
    }

    fn check_new_event(&self, node: usize, event: &Settled, clock: Clock) -> Result<()> {
        let (sender, receiver) = (&self.accounts[node], &self.accounts[node_of(event.id.peer())]);
        let history = &sender.sent[&event.id];
        ensure!(history.on_disk, "its send is not on disk");
        ensure!(event.key == history.letter.key, "it has another key");
        let cancelled = matches!(event.outcome, Outcome::Failed { reason: Failure::Cancelled, .. });
        ensure!(cancelled == history.cancelled, "cancelled on disk: {}", history.cancelled);

        match &event.outcome {
            Outcome::Delivered { answer } => {
                check_answer(history, receiver, &Answer::Accept(answer.clone()))?;
            }
            Outcome::Rejected { answer } => {
                check_answer(history, receiver, &Answer::Reject(answer.clone()))?;
            }
            Outcome::Sent => {
                ensure!(!history.letter.wants_ack(), "it wanted an ACK");
                ensure!(history.packets > 0, "it never left");
            }
            &Outcome::Failed { reason, may_have_arrived } => {
                ensure!(may_have_arrived || history.packets == 0, "it did leave");
                ensure!(has_cause(reason, history, sender, receiver, clock), "it had no cause to");
            }
        }
        Ok(())
    }
}

fn check_answer(history: &History, receiver: &Account, heard: &Answer) -> Result<()> {
    ensure!(history.received, "the receiver has not stored it");
    ensure!(history.letter.wants_ack(), "it wanted no ACK");
    let given = match receiver.config.acknowledge {
        Acknowledge::WhenStored => Some(&Answer::Accept(Vec::new())),
        Acknowledge::WhenAnswered => history.answer.as_ref(),
    };
    ensure!(given == Some(heard), "the answer on the receiver's disk is {given:?}");
    Ok(())
}

fn has_cause(
    reason: Failure,
    history: &History,
    sender: &Account,
    receiver: &Account,
    clock: Clock,
) -> bool {
    let History { letter, packets, .. } = history;
    let attachment = letter.attachment.as_ref();
    match reason {
        Failure::Cancelled => history.cancelled,
        Failure::Evicted => !letter.pinned && sender.config.when_full == WhenFull::Evict,
        Failure::Expired => clock.advanced - history.sent_at.advanced >= history.lifetime,
        Failure::RetriesExhausted => {
            !letter.pinned && letter.wants_ack() && *packets >= sender.config.max_attempts.get()
        }
        Failure::TooLarge => history.sent_as.iter().any(|payload| {
            let (config, bytes) = (&receiver.config, payload.len() as u64);
            let inbox = if letter.is_file() { config.media_inbox } else { config.inbox };
            bytes > config.max_message_bytes.into() || bytes + letter.file_size() > inbox.bytes
        }),
        Failure::HashMismatch => attachment.is_some_and(|attached| !attached.has_true_hash()),
        Failure::FileUnreadable => {
            attachment.is_some_and(|attached| sender.unreadable.contains(&attached.file.blob))
        }
        Failure::Corrupt => false,
    }
}
