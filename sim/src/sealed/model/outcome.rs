//! Terminal events: one for each send, which never changes and is true of each recipient.

use anyhow::{Context, Result, bail, ensure};
use reprise_courier::{Failure, Outcome};
use reprise_node::{Named, Node, Settled};

use super::{Call, History, Model};
use crate::{
    Tally,
    sealed::{
        Seen,
        plan::{address, party_of},
    },
};

impl Model {
    pub fn check_events(&mut self, device: usize, node: &Node, tally: &mut Tally) -> Result<()> {
        let (account, mut listed) = (&self.accounts[device], Vec::new());
        for event @ Settled { id, .. } in node.settled() {
            let serial =
                *account.sent.get(&id).with_context(|| format!("a second event: {event:?}"))?;
            let history = &mut self.history[serial];
            match &history.event {
                Some(first) => ensure!(*first == event, "{first:?} became {event:?}"),
                None => history
                    .settle(&event, tally)
                    .with_context(|| format!("message {serial}: {event:?}"))?,
            }
            ensure!(!listed.contains(&id), "{id:?} is listed twice");
            listed.push(id);
        }
        for (&id, &serial) in &account.sent {
            let is_kept = match self.history[serial].event {
                Some(_) => listed.contains(&id) != account.staged.contains(&Call::ConfirmEvent(id)),
                None => node.status(id).is_some(),
            };
            ensure!(is_kept, "message {serial} is lost track of");
        }
        for pending in node.outbox() {
            let history = account.sent.get(&pending.id).map(|&serial| &self.history[serial]);
            ensure!(history.is_some_and(|it| it.event.is_none()), "{pending:?} is not owed");
        }
        Ok(())
    }
}

impl History {
    pub fn outcome_for(&self, reader: usize) -> Option<&Outcome> {
        let event = self.event.as_ref()?;
        match self.letter.group() {
            Some(_) => event.members.iter().find(|it| it.0 == address(reader)).map(|it| &it.1),
            None => Some(&event.outcome),
        }
    }

    fn settle(&mut self, event: &Settled, tally: &mut Tally) -> Result<()> {
        ensure!(self.on_disk, "its send is not on disk");
        let each = match self.letter.group() {
            Some(_) => {
                event.members.iter().map(|(member, outcome)| (member.peer(), outcome)).collect()
            }
            None => vec![(event.id.peer(), &event.outcome)],
        };
        let all_have_it = !each.is_empty() && each.iter().all(|(_, it)| it.is_delivered());
        ensure!(event.outcome.is_delivered() == all_have_it, "its members say otherwise");
        for (reader, outcome) in each {
            let reader = party_of(reader).filter(|it| self.letter.readers.contains(it));
            tally.saw(self.check_outcome(reader.context("it went to an outsider")?, outcome)?);
        }
        self.event = Some(event.clone());
        Ok(())
    }

    fn check_outcome(&self, reader: usize, outcome: &Outcome) -> Result<Seen> {
        let (was_read, in_group) = (self.read_by.contains(&reader), self.letter.group().is_some());
        Ok(match *outcome {
            Outcome::Delivered { .. } if was_read => Seen::Delivered,
            Outcome::Rejected { .. } if in_group => Seen::RejectedByGroup,
            Outcome::Sent if !self.letter.wants_ack => Seen::SentWithoutAck,
            Outcome::Failed { reason, may_have_arrived } if may_have_arrived || !was_read => {
                match reason {
                    Failure::Cancelled if self.cancelled || in_group => Seen::Cancelled,
                    Failure::Evicted => Seen::Evicted,
                    Failure::Expired => Seen::Expired,
                    Failure::RetriesExhausted => Seen::RetriesExhausted,
                    _ => bail!("nothing here causes that"),
                }
            }
            _ => bail!("that is untrue of node {}", reader + 1),
        })
    }
}
