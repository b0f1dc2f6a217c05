//! When a message is tried, on which link, and when it is given up.

use alloc::vec::Vec;
use core::{ops::RangeInclusive, time::Duration};

use super::Courier;
use crate::{
    Config, FULL, Failure, Holder, LINKS, LinkId, LinkInfo, MessageId, Outcome, PeerId,
    clock::Instant,
    id::Class,
    outbox::{Phase, Queue, Record, Rest, Step},
    store::Subject,
};

impl Courier {
    /// Gives due messages to each peer's best link, as far as its windows allow.
    pub(super) fn dispatch(&mut self) {
        while let Some(peer) = self.state.to_dispatch.pop_first() {
            let Some(link) = self.links.best(peer, self.clock.now(), &[]) else { continue };
            for (class, due) in
                [(Class::Messages, Queue::DueMessages), (Class::Media, Queue::DueFiles)]
            {
                let window = self.config.window_for(class);
                let mut in_window = self.state.outbox.index().in_window(peer, class);
                while in_window < window {
                    let Some(id) = self.state.outbox.first_in(peer, due) else {
                        break;
                    };
                    if let Some(link) = self.link_or_park(id, link) {
                        self.begin_attempt(id, link);
                        in_window += 1;
                    }
                }
            }
        }
    }

    fn link_or_park(&mut self, id: MessageId, best: LinkId) -> Option<LinkId> {
        if self.state.outbox.get(id)?.holders().is_empty() || !FULL {
            return Some(best);
        }
        let (now, links) = (self.clock.now(), &self.links);
        self.state.outbox.update(id, |record| {
            let trusted = record.custody.as_ref().map(|it| it.until).filter(|&until| now < until);
            let Some(until) = trusted else {
                record.end_custody();
                return Some(best);
            };
            record.phase = Phase::Parked { until };
            links.best(id.peer, now, record.holders())
        })?
    }

    fn begin_attempt(&mut self, id: MessageId, link: LinkId) {
        let (serial, until) = (self.serial(), self.ack_deadline());
        let had_left = self.state.outbox.update(id, |record| {
            record.phase = Phase::Active { link, until, step: Step::Sending };
            record.last_sent = serial;
            core::mem::replace(&mut record.left_device, true)
        });
        if had_left == Some(false) {
            self.state.journal.note(Subject::Outgoing(id));
        }
        self.links.wake(link);
    }

    pub(super) fn fire_timers(&mut self) {
        let now = self.clock.now();
        while let Some((deadline, id)) = self.state.outbox.first_deadline()
            && deadline <= now
            && let Some(record) = self.state.outbox.get(id)
        {
            match record.phase {
                Phase::Active { step: Step::AwaitingReply, .. } if !record.wants_ack => {
                    self.settle(id, |_| Outcome::Sent);
                }
                _ if record.expires_at <= now => self.fail(id, Failure::Expired),
                Phase::Active { link, step, .. } if LINKS && step != Step::Refused => {
                    self.time_out(id, link)
                }
                _ => self.make_due(id),
            }
        }
    }

    /// An attempt is used up only here: it went out whole, its link stayed up, and nothing came back.
    fn time_out(&mut self, id: MessageId, link_id: LinkId) {
        let (now, until) = (self.clock.now(), self.ack_deadline());
        let (Some(record), Some(link)) = (self.state.outbox.get(id), self.links.get(link_id))
        else {
            return self.make_due(id);
        };
        let mid_chunk = link.outgoing.is_mid_chunk(id);
        let unsent = record.queue() != Queue::Waiting || mid_chunk;
        let stalled = link.full && now.since(link.last_transmit) >= self.config.ack_timeout;
        if unsent && !stalled {
            return self.extend(id, until);
        }
        let was_last = !record.pinned
            && record.custody.is_none()
            && record.unanswered + 1 >= self.config.max_attempts.get();
        self.suspect(link_id, id.peer);

        if !unsent {
            if was_last {
                return self.fail(id, Failure::RetriesExhausted);
            }
            self.state
                .outbox
                .update(id, |record| record.unanswered = record.unanswered.saturating_add(1));
            self.state.journal.note(Subject::Outgoing(id));
        }
        self.back_off(id, Duration::ZERO, |until| Phase::Resting { until, why: Rest::Silence });
    }

    /// For long enough that the peer's other links all get their turn, at the longest backoff.
    fn suspect(&mut self, link: LinkId, peer: PeerId) {
        let Config { max_backoff, ack_timeout, .. } = self.config;
        let may_fail_next = self.links.of(peer).skip(2);
        let first = self.clock.now().after(max_backoff);
        let until = may_fail_next.fold(first, |at, _| at.after(ack_timeout).after(max_backoff));
        if let Some(link) = self.links.get_mut(link) {
            link.suspect_until = until;
        }
    }

    /// Waits for `at_least` and then the message's next backoff, in the phase that `phase` makes.
    pub(super) fn back_off(
        &mut self,
        id: MessageId,
        at_least: Duration,
        phase: impl FnOnce(Instant) -> Phase,
    ) {
        let from = self.clock.now().after(at_least);
        self.state.outbox.update(id, |record| {
            record.phase = phase(from.after(self.config.backoff(record.rests, &mut self.rng)));
            record.rests = record.rests.saturating_add(1);
        });
        self.state.to_dispatch.insert(id.peer);
    }

    pub(super) fn extend(&mut self, id: MessageId, to: Instant) {
        self.state.outbox.update(id, |record| {
            if let Phase::Active { until, .. } = &mut record.phase {
                *until = to;
            }
        });
    }

    pub(super) fn make_due(&mut self, id: MessageId) {
        self.state.outbox.update(id, |record| record.phase = Phase::Due);
        self.state.to_dispatch.insert(id.peer);
    }

    pub(super) fn ack_deadline(&self) -> Instant {
        self.clock.now().after(self.config.ack_timeout.max(Duration::from_millis(1)))
    }

    pub(super) fn on_link_up(&mut self, new: LinkId, info: LinkInfo, holder: Option<Holder>) {
        self.on_link_down(new);
        self.links.insert(new, info, holder, self.clock.now());
        self.flush_to(info.peer, new);
    }

    pub(super) fn on_link_costs(&mut self, id: LinkId, cost: u32) {
        let Some(link) = self.links.get_mut(id) else { return };
        link.info.cost = cost;
        let peer = link.info.peer;
        self.flush_to(peer, id);
    }

    fn flush_to(&mut self, peer: PeerId, new: LinkId) {
        let is_best = self.links.best(peer, self.clock.now(), &[]) == Some(new);
        self.make_due_where(peer, Queue::TRIED, |record| match record.phase {
            Phase::Active { step: Step::Sending | Step::AwaitingReply, .. } => false,
            // A long transfer should not stay on a dearer link.
            Phase::Active { link, step: Step::Streaming { .. } | Step::Pouring { .. }, .. } => {
                is_best && link != new
            }
            _ => true,
        });
    }

    pub(super) fn on_link_down(&mut self, gone: LinkId) {
        let Some(peer) = self.links.remove(gone) else { return };
        self.make_due_where(peer, Queue::ACTIVE, |record| match record.phase {
            Phase::Active { step: Step::AwaitingReply, .. } if !record.wants_ack => false,
            Phase::Active { link, .. } => link == gone,
            _ => false,
        });
    }

    pub(super) fn on_room(&mut self, peer: PeerId) {
        self.make_due_where(peer, Queue::TRIED, |record| match record.phase {
            Phase::Active { step, .. } => step == Step::Refused,
            Phase::Resting { why, .. } => why == Rest::PutOff,
            Phase::Due | Phase::Parked { .. } => false,
        });
    }

    fn make_due_where(
        &mut self,
        peer: PeerId,
        among: RangeInclusive<Queue>,
        wanted: impl Fn(&Record) -> bool,
    ) {
        let outbox = &self.state.outbox;
        let candidates = outbox.queued(peer, among);
        let chosen: Vec<_> = candidates.filter(|&id| outbox.get(id).is_some_and(&wanted)).collect();
        chosen.into_iter().for_each(|id| self.make_due(id));
        self.state.to_dispatch.insert(peer);
    }
}
