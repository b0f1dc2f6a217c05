//! Calls: a second way for a message to reach its peer, in the peer's own protocol.
//!
//! A call is a request that the host makes, such as an HTTP `PUT`. It goes on beside whatever the
//! links are doing with the same record. Either can deliver it, and only a call can refuse it.

use core::time::Duration;

use super::{Courier, Output};
use crate::{
    CALLS, MessageId, Outcome, PeerId,
    clock::Instant,
    message::Calling,
    outbox::{Queue, Record},
    store::Subject,
};

/// How a [call](Output::Call) went. A wait is the least that the peer asked for, and may be zero.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CallResult<'a> {
    /// The message settles as [`Delivered`](Outcome::Delivered), with these bytes.
    Accepted(&'a [u8]),
    /// It settles as [`Rejected`](Outcome::Rejected).
    Rejected(&'a [u8]),
    /// This message cannot be taken yet. It backs off, and the others go on.
    NotYet(Duration),
    /// The peer is there, and has too much to do. The line waits, and for little longer each time.
    Busy(Duration),
    /// The peer was not reached, or is out of order. The line backs off.
    Unreachable(Duration),
}

/// The calls to one peer, which are made one at a time.
#[derive(Debug, Default)]
pub(super) struct Line {
    is_open: bool,
    under_way: Option<MessageId>,
    rest: Pause,
}

/// A backoff that is not stored, so a restart ends it.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Pause {
    until: Instant,
    count: u32,
}

/// A crowd that backed off further would leave the peer idle once it had caught up.
const BUSY_DOUBLINGS: u32 = 1;

impl Courier {
    /// Whether the host is making a call for this message.
    pub(super) fn is_calling(&self, id: MessageId) -> bool {
        CALLS && self.lines.get(&id.peer).is_some_and(|line| line.under_way == Some(id))
    }

    pub(super) fn on_line(&mut self, peer: PeerId, is_open: bool) {
        let line = self.lines.entry(peer).or_default();
        (line.is_open, line.rest) = (is_open, Pause::default());
    }

    pub(super) fn on_called(&mut self, id: MessageId, result: CallResult) {
        let Some(line) = self.lines.get_mut(&id.peer).filter(|it| it.under_way == Some(id)) else {
            return;
        };
        line.under_way = None;
        let failures = core::mem::take(&mut line.rest).count;
        let own = self.state.outbox.get(id).map_or(0, |record| record.call_rest.count);
        let (now, config, rng) = (self.clock.now(), &self.config, &mut self.rng);
        let mut pause = |asked: Duration, count: u32| Pause {
            until: now.after(asked).after(config.backoff(count, rng).saturating_sub(asked / 2)),
            count: count.saturating_add(1),
        };
        let mut own_rest = Pause { until: now, count: own.saturating_add(1) };
        match result {
            CallResult::Accepted(answer) => {
                return self.settle(id, |_| Outcome::Delivered { answer: answer.into() });
            }
            CallResult::Rejected(answer) => {
                return self.settle(id, |_| Outcome::Rejected { answer: answer.into() });
            }
            CallResult::NotYet(asked) => own_rest = pause(asked, own),
            CallResult::Busy(asked) => line.rest = pause(asked, failures.min(BUSY_DOUBLINGS)),
            CallResult::Unreachable(asked) => line.rest = pause(asked, failures),
        }
        self.state.outbox.update(id, |record| record.call_rest = own_rest);
    }

    /// What the peer will not take by a link, it may still take in its own protocol.
    pub(super) fn leave_to_calls(&mut self, id: MessageId) {
        self.state
            .outbox
            .update(id, |record| (record.calling, record.custody) = (Calling::Only, None));
        self.state.journal.note(Subject::Outgoing(id));
        self.make_due(id);
    }

    /// That a message may have arrived is on disk before its call is made.
    pub(super) fn prepare_call(&mut self) {
        let leave = |record: &mut Record| core::mem::replace(&mut record.left_device, true);
        if let Some(id) = self.due_call()
            && self.state.outbox.update(id, leave) == Some(false)
        {
            self.state.journal.note(Subject::Outgoing(id));
        }
    }

    pub(super) fn call(&mut self) -> Option<Output> {
        let id = self.due_call()?;
        self.lines.get_mut(&id.peer)?.under_way = Some(id);
        Some(Output::Call(id))
    }

    pub(super) fn next_call_at(&self) -> Option<Instant> {
        CALLS.then(|| self.waiting_calls().map(|(at, ..)| at).min())?
    }

    /// The least tried goes first, so that one which always fails holds up no other.
    fn due_call(&self) -> Option<MessageId> {
        if !CALLS || self.lines.is_empty() {
            return None;
        }
        let due = self.waiting_calls().filter(|&(at, ..)| at <= self.clock.now());
        due.min_by_key(|(_, _, record)| (record.call_rest.count, record.serial))
            .map(|(_, id, _)| id)
    }

    fn waiting_calls(&self) -> impl Iterator<Item = (Instant, MessageId, &Record)> {
        let outbox = &self.state.outbox;
        let free = self.lines.iter().filter(|(_, line)| line.is_open && line.under_way.is_none());
        free.flat_map(move |(&peer, line)| {
            outbox.queued(peer, Queue::ALL).filter_map(move |id| {
                let record = outbox.get(id).filter(|record| record.calling != Calling::Never)?;
                Some((record.call_rest.until.max(line.rest.until), id, record))
            })
        })
    }
}
