//! What a sender does with the receiver's replies.

use core::time::Duration;

use super::{Courier, Deferral, Notice};
use crate::{
    CALLS, FULL, Failure, LinkId, MessageId, Outcome, codec,
    id::Lane,
    message::Calling,
    outbox::{Phase, Record, Rest, Step},
    wire::Reply,
};

impl Courier {
    pub(super) fn on_reply(&mut self, id: MessageId, reply: Reply) {
        let sent =
            self.state.outbox.get(id).filter(|record| record.left_device && record.wants_ack);
        let Some(record) = sent else { return };
        // An ending holds whichever attempt it answers. Anything less is news only of this one, or
        // of the copy that a holder has handed on.
        let awaited_on = match record.phase {
            Phase::Active { step: Step::Sending | Step::Refused, .. } => None,
            Phase::Active { link, .. } => Some(link),
            _ => None,
        };
        let is_news = awaited_on.is_some() || !record.holders().is_empty();
        match reply {
            Reply::Rejected(_) | Reply::TooLarge | Reply::HashMismatch | Reply::Lost
                if CALLS && record.calling != Calling::Never =>
            {
                self.leave_to_calls(id);
            }
            Reply::Delivered(answer) => {
                self.settle(id, |_| Outcome::Delivered { answer: answer.into() });
            }
            Reply::Rejected(answer) => {
                self.settle(id, |_| Outcome::Rejected { answer: answer.into() });
            }
            Reply::TooLarge => self.fail(id, Failure::TooLarge),
            Reply::HashMismatch => self.fail(id, Failure::HashMismatch),
            Reply::Lost => self.fail(id, Failure::Corrupt),
            Reply::CannotOpen(sum) => self.unseal_if(id, |sealed| codec::checksum(sealed) == sum),
            Reply::Have(_) | Reply::Gap(_) if !FULL => {}
            Reply::Have(arrived) => self.on_have(id, awaited_on, arrived),
            _ if !is_news => {}
            // The receiver will write again unasked, so asking is only against that being lost.
            Reply::NotYet | Reply::Held => {
                let in_turn = matches!(reply, Reply::NotYet);
                self.state.outbox.update(id, |record| record.known_in_turn |= in_turn);
                self.rest(id, self.config.ack_timeout, Rest::Stored);
                self.announce_floor(id);
                // Every file waits for its hash, which is no sign of trouble.
                if in_turn && id.lane() != Lane::MEDIA {
                    self.tell_deferred(id, Deferral::NotYet);
                }
            }
            Reply::Full => {
                self.on_full(id, awaited_on);
                self.tell_deferred(id, Deferral::Full);
            }
            Reply::Gap(missing) => {
                self.state.outbox.update(id, |record| record.pour_from = missing);
                self.rest(id, Duration::ZERO, Rest::PutOff);
            }
        }
    }

    fn on_full(&mut self, id: MessageId, awaited_on: Option<LinkId>) {
        // What a file or a side message waits for may itself need the place in the window.
        match awaited_on.filter(|_| ![Lane::MEDIA, Lane::SIDE].contains(&id.lane())) {
            Some(link) => self.back_off(id, Duration::ZERO, |until| Phase::Active {
                link,
                until,
                step: Step::Refused,
            }),
            None => self.rest(id, Duration::ZERO, Rest::PutOff),
        }
    }

    /// A control message is not one that the app sent.
    fn tell_deferred(&mut self, id: MessageId, why: Deferral) {
        if id.lane() != Lane::CONTROL {
            self.notify(Notice::Deferred { id, why });
        }
    }

    fn rest(&mut self, id: MessageId, at_least: Duration, why: Rest) {
        self.state.outbox.update(id, Record::end_custody);
        self.back_off(id, at_least, |until| Phase::Resting { until, why });
    }
}
