//! Being the phone of small devices: their tickets, their runs and their verdicts.
//!
//! Each step reads, writes, sends and confirms in one commit, so a crash repeats it or follows it.

use std::{mem, time::Duration};

use reprise_protocol::{Letter, Run, Ticket, Verdict};
use serde::{Deserialize, Serialize};

use super::{
    Core, Ending, Games,
    book::Edition,
    ledger::Ledger,
    runs,
    sorting::{self, CHORES, Purpose},
};
use crate::{
    Address, Error, Label, Message, Named, Received, Result, SendError, Settled,
    host::{Host, Wanted},
    link::Stop,
    random,
};

const MAX_LEAVES: usize = 256;
/// A leaf plays one game, or a few.
const MAX_WANTS_PER_LEAF: usize = 4;
/// Longer than any game's name, version or ticket's id.
const MAX_NAME_BYTES: usize = 128;
const VERDICT_BYTES: usize = 512;
/// As long as a stocked ticket lasts.
const TICKETS_LIFETIME: Duration = Duration::from_hours(30 * 24);
/// A leaf asks again for tickets, but not for a verdict, and may play no more until it has one.
const VERDICT_LIFETIME: Duration = Duration::MAX;
const CHORES_AT_ONCE: usize = 64;
/// After a chore found no room in the outbox or on the disk.
const PAUSE: Duration = Duration::from_secs(1);

/// A leaf's request for tickets, until there are some.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Want {
    leaf: Address,
    edition: Edition,
    count: u8,
}

impl Games {
    /// Gives a leaf tickets, submits its runs as this player's and sends it their verdicts, now and
    /// after every restart. Until then, its letters are messages like any other.
    pub fn serve_leaf(&self, leaf: Address) -> super::Result<()> {
        let is_served = self.edit_leaves(move |ledger| {
            if ledger.leaves.len() < MAX_LEAVES {
                ledger.leaves.insert(leaf);
            }
            ledger.leaves.contains(&leaf)
        })?;
        let too_many = || format!("at most {MAX_LEAVES} leaves can be served");
        is_served.then_some(()).ok_or_else(|| super::Error::InvalidInput(too_many()))
    }

    /// Takes no more of its letters. Its runs that are waiting still go, and are still answered.
    pub fn stop_serving_leaf(&self, leaf: Address) -> super::Result<()> {
        self.edit_leaves(move |ledger| {
            ledger.leaves.remove(&leaf);
            ledger.wants.retain(|want| want.leaf != leaf);
        })
    }

    /// [Pairs](crate::Client::pair) with a leaf and serves it, from its first letter. After a
    /// timeout both go on.
    pub fn pair_leaf(&self, label: &Label, timeout: Duration) -> super::Result<()> {
        let (client, leaf) = (&self.0.client, label.address());
        self.serve_leaf(leaf)?;
        let paired = client.pair(label, timeout);
        if paired.is_err() && client.leaves()?.iter().all(|known| known.address != leaf) {
            self.stop_serving_leaf(leaf)?;
        }
        Ok(paired?)
    }

    /// Stops serving a leaf, and [unpairs](crate::Client::unpair) it.
    pub fn unpair_leaf(&self, leaf: Address) -> super::Result<()> {
        self.stop_serving_leaf(leaf)?;
        Ok(self.0.client.unpair(leaf)?)
    }

    /// The leaves that are served.
    pub fn served_leaves(&self) -> super::Result<Vec<Address>> {
        Ok(self.0.core.host.look(Ledger::read)?.leaves.into_iter().collect())
    }

    fn edit_leaves<T: Send + 'static>(
        &self,
        edit: impl FnOnce(&mut Ledger) -> T + Send + 'static,
    ) -> super::Result<T> {
        let host = &self.0.core.host;
        let made = host.transact(|host| Ledger::edit(host, |ledger, _| edit(ledger)));
        host.look(sorting::install)?;
        Ok(made?)
    }
}

impl Core {
    pub fn keep_answering(&self, stop: &Stop) {
        let wanted = Wanted { tray: CHORES, received: CHORES_AT_ONCE, settled: CHORES_AT_ONCE };
        while !stop.is_raised() {
            let failures = self.host.read_until(wanted, stop).map_or(1, |ready| {
                let events = ready.settled.into_iter().map(|event| self.follow_up(event));
                let letters = ready.received.into_iter().map(|letter| self.answer(letter));
                events.chain(letters).filter(Result::is_err).count()
            });
            if failures > 0 {
                stop.sleep(PAUSE);
            }
        }
    }

    /// With no stock to share, a leaf gets one fresh ticket, or none if there will never be any.
    pub fn draw_for_leaves(&self) -> super::Result<()> {
        for want in self.host.look(Ledger::read)?.wants {
            let tickets = match self.draw(&want.edition, None) {
                Ok((ticket, _)) => vec![ticket],
                Err(error) if error.has_no_tickets() => Vec::new(),
                Err(error) => return Err(error),
            };
            self.host.transact(move |host| {
                let mut ledger = Ledger::read(host)?;
                if let Some(at) = ledger.wants.iter().position(|other| *other == want) {
                    send_tickets(host, ledger.wants.remove(at).leaf, tickets)?;
                    ledger.write(host);
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    fn answer(&self, Received { id, from, payload, .. }: Received) -> Result<()> {
        self.host.transact(move |host| {
            match Letter::decode(&payload) {
                Ok(Letter::Run(run)) => take_run(host, from, run)?,
                Ok(Letter::WantTickets { game, version, count }) => {
                    take_want(
                        host,
                        Want { leaf: from, edition: Edition { game, version }, count },
                    )?;
                }
                _ => {}
            }
            host.node.confirm(id);
            Ok(())
        })?;
        self.upkeep.ring();
        Ok(())
    }

    fn follow_up(&self, event: Settled) -> Result<()> {
        let ending = self.host.transact(move |host| {
            let mut ending = None;
            if let Some((Purpose::RunOfLeaf(leaf), ticket)) = Purpose::of(&event) {
                let ending = ending.insert(Ending::of(event.outcome.clone()));
                send_verdict(host, leaf, ticket, for_leaf(ending.clone()))?;
            }
            host.node.confirm_settled(event.id);
            Ok(ending)
        })?;
        ending.iter().filter_map(Ending::code).for_each(|code| self.count(code));
        Ok(())
    }
}

impl Ledger {
    /// A leaf gets half of the stock at most, so that the phone and other leaves can still play.
    pub fn meet_wants(&mut self, host: &mut Host) {
        let time = self.server_time(host.now());
        for want in mem::take(&mut self.wants) {
            let given = self.book(&want.edition).and_then(|book| {
                let share = book.usable(time).div_ceil(2).min(want.count.into());
                // A leaf may take only short messages.
                let given = (1..=share).rev().find(|&count| {
                    send_tickets(host, want.leaf, book.newest(time).take(count).collect()).is_ok()
                })?;
                book.remove_newest(given);
                Some(given)
            });
            self.wants.extend(given.is_none().then_some(want));
        }
    }
}

fn take_want(host: &mut Host, want: Want) -> Result<()> {
    let mut ledger = Ledger::read(host)?;
    ledger.wants.retain(|other| (other.leaf, &other.edition) != (want.leaf, &want.edition));
    let others = ledger.wants.iter().filter(|other| other.leaf == want.leaf).count();
    let longest_name = want.edition.game.len().max(want.edition.version.len());
    if want.count == 0 || others >= MAX_WANTS_PER_LEAF || longest_name > MAX_NAME_BYTES {
        return send_tickets(host, want.leaf, Vec::new());
    }
    ledger.use_book(&want.edition);
    ledger.wants.push(want);
    ledger.meet_wants(host);
    ledger.write(host);
    Ok(())
}

fn take_run(host: &mut Host, leaf: Address, run: Run) -> Result<()> {
    let mut ticket = run.ticket.id.clone();
    let refusal = if ticket.is_empty() || ticket.len() > MAX_NAME_BYTES {
        ticket.truncate(ticket.floor_char_boundary(MAX_NAME_BYTES));
        refused("ticket_not_found", "no ticket has such an id")
    } else {
        match runs::enqueue(host, run, Purpose::RunOfLeaf(leaf), None) {
            Err(Error::Refused(SendError::UnknownRecipient)) => {
                refused("not_your_ticket", "this phone has no player")
            }
            Err(Error::Refused(why @ SendError::TooLarge { .. })) => refused("too_large", why),
            queued => return queued.map(drop),
        }
    };
    send_verdict(host, leaf, &ticket, refusal)
}

fn for_leaf(ending: Ending) -> Verdict {
    match ending {
        Ending::Accepted(run) => Verdict::Accepted(run),
        Ending::Refused { code, detail } => Verdict::Refused { code, detail },
        Ending::Failed { reason, .. } => refused("given_up", format!("by the phone: {reason:?}")),
    }
}

fn refused(code: &str, detail: impl ToString) -> Verdict {
    Verdict::Refused { code: code.into(), detail: detail.to_string() }
}

fn send_tickets(host: &mut Host, leaf: Address, tickets: Vec<Ticket>) -> Result<()> {
    send(host, leaf, &Letter::Tickets(tickets), TICKETS_LIFETIME)
}

fn send_verdict(host: &mut Host, leaf: Address, ticket: &str, verdict: Verdict) -> Result<()> {
    let within = |bytes: usize| {
        let abridged = verdict.clone().encode_within(bytes.saturating_sub(ticket.len() + 4));
        let verdict = Verdict::decode(&abridged).unwrap_or_else(|_| verdict.clone());
        Letter::Verdict { ticket: ticket.into(), verdict }
    };
    match send(host, leaf, &within(VERDICT_BYTES), VERDICT_LIFETIME) {
        Err(Error::Refused(SendError::TooLarge { limit, .. })) => {
            send(host, leaf, &within(limit as usize), VERDICT_LIFETIME)
        }
        sent => sent,
    }
}

fn send(host: &mut Host, leaf: Address, letter: &Letter, lifetime: Duration) -> Result<()> {
    let key = Purpose::Letter.key(&random::number()?.to_string());
    let message = Message::new(letter.encode()).pinned().lifetime(lifetime).key(key);
    host.enqueue(leaf.peer(), message).map(drop)
}
