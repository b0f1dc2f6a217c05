//! Messages that a relay or a carrier holds. That is progress and never delivery: the message stays
//! in the outbox, goes to every other holder and direct link that turns up, and is handed over
//! again from time to time in case the holder has dropped it.

use core::time::Duration;

use super::Courier;
use crate::{
    LinkId, MessageId,
    outbox::{Custody, Phase, Record, Rest, Step},
    store::Subject,
};

/// Past it the first is forgotten, and may be given the message again.
const MAX_HOLDERS: usize = 8;
/// The least wait before a file is handed over again, as a multiple of that for a message.
const FILE_PATIENCE: u32 = 60;

impl Courier {
    /// A holder has stored another packet of a message, so the attempt is not timed out yet.
    pub(super) fn on_holding(&mut self, link: LinkId, id: MessageId) {
        if self.step_on(link, id).is_some_and(|step| step != Step::Refused) {
            self.extend(id, self.ack_deadline());
        }
    }

    pub(super) fn on_held(&mut self, link: LinkId, id: MessageId) {
        let Some(holder) = self.links.get(link).and_then(|link| link.holder) else { return };
        let record = self.state.outbox.get(id).filter(|record| self.has_left(link, id, record));
        let Some(record) = record else { return self.on_holding(link, id) };

        let (now, patience) = (self.clock.now(), self.patience(record));
        self.state.outbox.update(id, |record| {
            let first = || Custody { since: now, until: now, holders: [].into() }.into();
            let custody = record.custody.get_or_insert_with(first);
            if custody.holders.is_empty() {
                // As long again as it has waited so far, so that a week costs a dozen more copies.
                custody.until = now.after(now.since(custody.since).max(patience));
            }
            custody.holders.retain(|&other| other != holder);
            custody.holders.insert(0, holder);
            custody.holders.truncate(MAX_HOLDERS);
            record.phase = Phase::Due;
        });
        // It makes the record longer, and a restart without it costs only another copy.
        if !self.is_cramped() {
            self.state.journal.note(Subject::Outgoing(id));
        }
        self.state.to_dispatch.insert(id.peer);
    }

    pub(super) fn on_not_held(&mut self, link: LinkId, id: MessageId) {
        let Some(record) = self.state.outbox.get(id).filter(|_| self.step_on(link, id).is_some())
        else {
            return;
        };
        let wait = self.config.custody_patience.saturating_mul(2u32.saturating_pow(record.rests));
        self.back_off(id, wait, |until| Phase::Resting { until, why: Rest::Silence });
    }

    /// Whether all of the present attempt has gone out, with no word from the receiver since.
    fn has_left(&self, link: LinkId, id: MessageId, record: &Record) -> bool {
        let mid_chunk = self.links.get(link).is_some_and(|link| link.outgoing.is_mid_chunk(id));
        match (record.phase, self.step_on(link, id)) {
            (_, Some(Step::Pouring { .. })) => record.next_chunk().is_none() && !mid_chunk,
            _ if record.file.is_some() || !record.wants_ack => false,
            (Phase::Resting { why, .. }, _) => why == Rest::Silence,
            (_, step) => step == Some(Step::AwaitingReply),
        }
    }

    fn patience(&self, record: &Record) -> Duration {
        let times = if record.file.is_some() { FILE_PATIENCE } else { 1 };
        self.config.custody_patience.saturating_mul(times)
    }
}
