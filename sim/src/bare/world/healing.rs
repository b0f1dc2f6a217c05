//! When the faults end, everything settles, every lane works, and then nothing is left.

use anyhow::{Context, Result, bail, ensure};
use reprise_courier::{Capacity, Failure, MessageId, Outcome, PeerId};

use super::{Era, Event, World, host::Node, network::MOST_LINKS_PER_PAIR};
use crate::{
    bare::{Seen, fault::Fault, letter::Letter},
    clock::{DAY, HOUR},
};

/// What the faults can still cost a message: the attempt that was under way, and one for a damaged
/// fragment waiting at each end.
const ATTEMPTS_AT_RISK: u32 = 3;
/// A counter and a window for each of the seven lanes.
const LASTING_RECORDS_PER_PEER: usize = 14;

impl World {
    pub(super) fn heal(&mut self) -> Result<()> {
        self.end_faults()?;
        let owed =
            if self.has_dead_links() { Vec::new() } else { self.messages_with_attempts_left() };
        self.come_to_rest().context("after healing")?;
        for (node, id) in owed {
            self.dice.tally.saw(Seen::OwedAfterHealing);
            let outcome = self.model.outcome(node, id);
            let exhausted =
                matches!(outcome, Some(Outcome::Failed { reason: Failure::RetriesExhausted, .. }));
            ensure!(!exhausted, "{id:?} of node {} ran out of attempts on sound links", node + 1);
        }

        self.era = Era::Closing;
        for distance in 1..self.nodes.len() {
            for letter in Letter::for_every_lane(&mut self.dice) {
                self.send_fresh(distance, &letter).context("a fresh message")?;
            }
        }
        (0..self.nodes.len()).try_for_each(|node| {
            self.check_nothing_is_left(node).with_context(|| format!("node {} at rest", node + 1))
        })
    }

    /// Links that stayed up are left alone, since one coming up would flush what is stuck.
    fn end_faults(&mut self) -> Result<()> {
        if self.tracing {
            println!("the faults end");
        }
        self.era = Era::Healed;
        self.nodes.iter_mut().for_each(|node| node.disk.full = false);
        self.ends.iter_mut().for_each(|end| end.silent_until = 0);
        if self.dice.strikes(Fault::LinksNeverHeal) {
            self.leave_one_sound_link_per_pair();
        }
        self.dice.end_faults();
        for node in 0..self.nodes.len() {
            self.agenda.add(0, node, Event::Alarm);
        }
        // Twice, because an end that only now hears of an outage has still to come back from it.
        for _ in 0..2 {
            self.agenda.end_delays();
            while self.step_by(self.agenda.now())? {}
        }
        Ok(())
    }

    /// Finding the link that works takes attempts, so then only a pinned message is sure to arrive.
    fn has_dead_links(&self) -> bool {
        self.ends.iter().any(|end| end.silent_until == u64::MAX)
    }

    fn messages_with_attempts_left(&self) -> Vec<(usize, MessageId)> {
        let nodes = self.nodes.iter().zip(&self.plan.configs).enumerate();
        let left = nodes.flat_map(|(node, (Node { courier, .. }, config))| {
            let most = config.max_attempts.get();
            let left = courier.outbox().filter(move |sent| sent.attempts + ATTEMPTS_AT_RISK < most);
            left.map(move |sent| (node, sent.id))
        });
        left.collect()
    }

    /// Runs until nothing more is going to happen. That has to be far sooner than a long lifetime,
    /// and the model lets nothing expire early, so expiring is no way to get there.
    fn come_to_rest(&mut self) -> Result<()> {
        let mut slept = false;
        loop {
            let (waiting, limit) = (self.model.unsettled().count(), self.patience());
            let deadline = self.agenda.now() + limit;
            while self.step_by(deadline)? {}
            if self.model.is_at_rest() {
                return Ok(());
            }
            let stuck: Vec<_> = self.model.unsettled().collect();
            let excused = |&(node, id): &_| self.model.may_wait_for_abandoned_file(node, id);
            if !stuck.iter().all(excused) || (slept && stuck.len() == waiting) {
                let status =
                    stuck.iter().map(|&(node, id)| (node + 1, self.nodes[node].courier.status(id)));
                bail!("not at rest in {limit} ms: {:?}", status.collect::<Vec<_>>());
            }
            self.sleep_an_hour();
            slept = true;
        }
    }

    /// Time for the longest backoff a few times, and for each message in turn to need another.
    fn patience(&self) -> u64 {
        let rounds =
            self.plan.configs.iter().map(|config| config.ack_timeout * 2 + config.max_backoff);
        let round = rounds.max().unwrap_or_default().as_millis() as u64;
        let links = if self.has_dead_links() { MOST_LINKS_PER_PAIR.into() } else { 1 };
        round * links * (u64::from(ATTEMPTS_AT_RISK) + 1 + self.model.unsettled().count() as u64)
    }

    /// A receiver keeps half a file for an hour before it gives the room to another. The hour
    /// passes in minutes, with two to spare: a longer step could be taken for a clock being put right.
    fn sleep_an_hour(&mut self) {
        self.dice.tally.saw(Seen::WaitedOutAbandonedFile);
        for node in 0..self.nodes.len() {
            for _ in 0..62 {
                self.nodes[node].clock.advance(HOUR / 60);
                self.tick(node);
            }
        }
    }

    /// From every node, to the one that is `distance` after it.
    fn send_fresh(&mut self, distance: usize, letter: &Letter) -> Result<()> {
        let mut sent = Vec::new();
        for node in 0..self.nodes.len() {
            let id = self.send(node, (node + distance) % self.nodes.len(), letter.clone(), None)?;
            sent.push((node, id.context("an empty outbox refused it")?));
            self.step(node, Event::Alarm)?;
        }
        self.come_to_rest()?;
        for (node, id) in sent {
            let outcome = self.model.outcome(node, id);
            ensure!(outcome.is_some_and(Outcome::is_delivered), "{id:?} ended as {outcome:?}");
        }
        Ok(())
    }

    fn check_nothing_is_left(&mut self, node: usize) -> Result<()> {
        self.nodes[node].clock.advance(30 * DAY);
        self.tick(node);
        let peers = self.nodes.len() - 1;
        let Node { courier, store, .. } = &mut self.nodes[node];
        let (output, deadline, stats) = (courier.poll(), courier.next_deadline(), courier.stats());
        ensure!(
            output.is_none() && deadline.is_none(),
            "it is not silent: {output:?}, {deadline:?}"
        );
        let boxes = [stats.outbox, stats.media_outbox, stats.inbox, stats.media_inbox];
        ensure!(boxes == [Capacity::default(); 4], "it still holds {stats:?}");

        // The clock is stored under the peer that is all zeros.
        let keys = store.records.keys().filter(|key| key.peer != PeerId::from_bytes([0; 32]));
        let (work, lasting): (Vec<_>, Vec<_>) =
            keys.copied().partition(|key| key.is_needed_at_start());
        ensure!(work.is_empty(), "records of messages are left: {work:?}");
        ensure!(lasting.len() <= peers * LASTING_RECORDS_PER_PEER, "records are left: {lasting:?}");
        ensure!(store.blobs.is_empty(), "blobs are left: {:?}", store.blobs.keys());
        Ok(())
    }
}
