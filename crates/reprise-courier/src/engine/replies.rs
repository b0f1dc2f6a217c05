//! What a sender does with the receiver's replies.

use core::time::Duration;

use super::Courier;
use crate::{
    Failure, MessageId, Outcome,
    id::Class,
    outbox::{Phase, Step},
    wire::Reply,
};

impl Courier {
    pub(super) fn on_reply(&mut self, id: MessageId, reply: Reply) {
        let sent =
            self.state.outbox.get(id).filter(|record| record.left_device && record.wants_ack);
        let Some(record) = sent else { return };
        // An ending holds whichever attempt it answers. Anything less is news only of this one.
        let awaited_on = match record.phase {
            Phase::Active { link, step: Step::AwaitingReply | Step::Streaming { .. }, .. } => {
                Some(link)
            }
            _ => None,
        };
        match (reply, awaited_on) {
            (Reply::Delivered(answer), _) => {
                self.settle(id, |_| Outcome::Delivered { answer: answer.into() });
            }
            (Reply::Rejected(answer), _) => {
                self.settle(id, |_| Outcome::Rejected { answer: answer.into() });
            }
            (Reply::TooLarge, _) => self.fail(id, Failure::TooLarge),
            (Reply::HashMismatch, _) => self.fail(id, Failure::HashMismatch),
            (Reply::Lost, _) => self.fail(id, Failure::Corrupt),
            // The receiver will write again unasked, so asking is only against that being lost.
            (reply @ (Reply::NotYet | Reply::Held), Some(_)) => {
                let in_turn = matches!(reply, Reply::NotYet);
                self.state.outbox.update(id, |record| record.known_in_turn |= in_turn);
                self.back_off(id, self.config.ack_timeout, |until| Phase::Resting {
                    until,
                    heard: true,
                });
                self.announce_floor(id);
            }
            // The room may be taken by half of another file of ours, which needs the place to finish.
            (Reply::Full, Some(_)) if id.class() == Class::Media => {
                self.back_off(id, Duration::ZERO, |until| Phase::Resting { until, heard: true });
            }
            (Reply::Full, Some(link)) => {
                self.back_off(id, Duration::ZERO, |until| Phase::Active {
                    link,
                    until,
                    step: Step::Refused,
                });
            }
            (Reply::Have(arrived), Some(link)) => self.on_have(id, link, arrived),
            (Reply::NotYet | Reply::Held | Reply::Full | Reply::Have(_), None) => {}
        }
    }
}
