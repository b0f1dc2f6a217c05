//! Packets that a holder has kept for this device. One is taken only once it has been dealt with,
//! since its sender may never be back to send it again.

use core::{mem, time::Duration};

use reprise_courier::{LinkId, Unkept};
use reprise_seal::Address;

use super::{Node, receive::Way};
use crate::{
    FULL, Named,
    hop::{Hop, NotHeld},
    timers::Timer,
};

/// Each try may fetch a whole mailbox.
const MAX_REFETCH_PAUSE: Duration = Duration::from_hours(1);

impl Node {
    pub(super) fn on_mail(&mut self, link: LinkId, tag: u64, from: Address, packet: &[u8]) {
        self.on_holder(link);
        let unkept = self.on_envelope(from, packet, Way::Through(link));
        let had_no_room = unkept == Some(Unkept::NoRoom);

        let Some(holder) = self.links.neighbours.get_mut(&link) else { return };
        let is_the_first = had_no_room && holder.left_with_it.is_empty();
        holder.left_with_it.extend(had_no_room.then_some(from.peer()));
        // What is out of turn stays only behind what it may be waiting for. Otherwise it could fill
        // the mailbox, and shut out the very packet that it needs.
        let is_behind =
            unkept == Some(Unkept::OutOfTurn) && holder.left_with_it.contains(&from.peer());
        // A carrier offers again what gets no answer. A relay needs one to go on to the next.
        let answer = match (had_no_room || is_behind, holder.device()) {
            (false, _) => Some(Hop::Took { tag }),
            (true, None) => Some(Hop::Refused { tag, why: NotHeld::Unavailable }),
            (true, Some(_)) => None,
        };
        self.state.mail_answers.extend(answer.map(|answer| (link, answer)));
        if is_the_first {
            let pause = self.config.lengthen(&mut self.links.refetch_pause, MAX_REFETCH_PAUSE);
            self.set_timer(Timer::Refetch(link), pause);
        }
    }

    /// A holder is answered after the replies to its mail have been deposited, so that if the link
    /// breaks between the two, the mail comes again and is replied to again. A file's reply waits
    /// for its hash.
    pub(super) fn has_mail_to_answer(&self) -> bool {
        FULL && !self.state.mail_answers.is_empty() && !self.courier.is_hashing()
    }

    pub(super) fn answer_for_mail(&mut self) {
        for (link, answer) in mem::take(&mut self.state.mail_answers) {
            self.say_in_turn(link, answer, true);
        }
    }

    /// A relay gives mail again only to a new connection.
    pub(super) fn refetch(&mut self, link: LinkId) {
        let is_half_empty = self.config.delivery.inbox.half().holds(self.courier.stats().inbox);
        match self.links.neighbours.get_mut(&link) {
            Some(carrier) if carrier.device().is_some() => carrier.left_with_it.clear(),
            Some(_) if is_half_empty => self.hang_up(link),
            Some(_) => self.set_timer(Timer::Refetch(link), self.config.delivery.ack_timeout),
            None => {}
        }
    }
}
