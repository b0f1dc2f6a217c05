//! From being played to waiting in the outbox. A ticket leaves `Ledger::playing` in the commit that
//! queues its run, so a run is queued once however often it is submitted or recovered.

use std::time::Duration;

use reprise_protocol::{Letter, Run};
use serde::{Deserialize, Serialize};

use super::{
    Core, Games, Replay, Stats,
    account::{ACCOUNT, Account},
    ledger::{self, Ledger},
    sorting::Purpose,
};
use crate::{
    Error, Message, MessageId, Named, Reservation, Result, SendError, Stage, Timestamp, host::Host,
};

/// Once it is sealed, a longer one would be too large for the server as a message.
const MAX_CARRIED_BYTES: usize = 768 << 10;
/// Only the server can say that a ticket has expired. This device's clock may leap by years.
const LIFETIME: Duration = Duration::MAX;

/// A run that has no verdict yet.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct WaitingRun {
    /// What its verdict will have, and what to [cancel](crate::Client::cancel) it by.
    pub id: MessageId,
    /// Its ticket's id.
    pub ticket: String,
    /// What was played.
    pub replay: Replay,
    /// Where it is.
    pub progress: Progress,
    /// When its ticket expires, by this device's clock. It waits for the server to say so.
    pub expires_at: Timestamp,
}

/// Where a waiting run is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    /// On this device, until there is a way or its next try.
    Waiting,
    /// On its way.
    Sending,
    /// A carrier or a relay has a copy too.
    Carried,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Played {
    pub ticket: String,
    pub frames: u32,
    pub tape: Vec<u8>,
}

impl Games {
    /// The runs that have no verdict yet, oldest first. Those of leaves are among them.
    pub fn waiting(&self) -> super::Result<Vec<WaitingRun>> {
        let Some(account) = self.0.core.stored_account() else { return Ok(Vec::new()) };
        Ok(self.0.core.host.look(move |host| {
            let ledger = Ledger::read(host)?;
            let runs = host.node.outbox().filter(|it| it.id.peer() == account.server.peer());
            let described = runs.filter_map(|pending| {
                let run = run_in(host.node.payload(pending.id)?)?;
                let progress = match pending.stage {
                    Stage::Unsealed | Stage::Queued | Stage::BackingOff => Progress::Waiting,
                    Stage::InFlight | Stage::AtReceiver => Progress::Sending,
                    Stage::InCustody => Progress::Carried,
                };
                let (id, expires_at, ticket) =
                    (pending.id, ledger.expiry_of(&run.ticket), run.ticket.id.clone());
                Some(WaitingRun { id, ticket, replay: Replay::of_run(run), progress, expires_at })
            });
            Ok(described.collect())
        })?)
    }
}

impl Core {
    pub fn submit_orphans(&self) -> super::Result<()> {
        let orphans = self.orphans.lock().clone();
        for orphan in orphans {
            let ticket = orphan.clone();
            self.host.transact(move |host| match ledger::read(host, &saved(&ticket))? {
                Some(played @ Played { frames: 1.., .. }) => {
                    submit(host, played, Stats::new(), Vec::new(), None).map(drop)
                }
                _ => discard(host, &ticket),
            })?;
            self.orphans.lock().retain(|other| *other != orphan);
        }
        Ok(())
    }
}

pub(super) fn save(host: &mut Host, played: &Played) -> Result<()> {
    if Ledger::read(host)?.playing.iter().any(|ticket| ticket.id == played.ticket) {
        ledger::write(host, &saved(&played.ticket), played);
    }
    Ok(())
}

pub(super) fn discard(host: &mut Host, ticket: &str) -> Result<()> {
    Ledger::edit(host, |ledger, host| end(ledger, host, ticket))
}

/// An earlier try may have queued it, though its commit seemed to fail. `None` if the verdict of that
/// has been confirmed since.
pub(super) fn submit(
    host: &mut Host,
    Played { ticket: id, frames, tape }: Played,
    claimed: Stats,
    timeline: Vec<u8>,
    room: Option<Reservation>,
) -> Result<Option<MessageId>> {
    let mut ledger = Ledger::read(host)?;
    let Some(ticket) = ledger.playing.iter().find(|ticket| ticket.id == id).cloned() else {
        return Ok(queued(host, &id));
    };
    let run = Run { ticket, frames, tape, claimed, timeline };
    let queued = enqueue(host, run, Purpose::Run, room)?;
    end(&mut ledger, host, &id);
    ledger.write(host);
    Ok(Some(queued))
}

pub(super) fn enqueue(
    host: &mut Host,
    run: Run,
    purpose: Purpose,
    room: Option<Reservation>,
) -> Result<MessageId> {
    let account: Option<Account> = ledger::read(host, ACCOUNT)?;
    let server = account.ok_or(SendError::UnknownRecipient)?.server.peer();
    let (key, letter) = (purpose.key(&run.ticket.id), Letter::Run(run).encode());
    let way =
        if letter.len() <= MAX_CARRIED_BYTES { Message::callable } else { Message::only_by_call };
    let message = way(Message::new(letter)).pinned().unordered().returned();
    let message = message.key(key).lifetime(LIFETIME);
    match room.map(|room| host.enqueue(server, message.clone().into_room(room))) {
        // A failed commit may have cost the reservation.
        None | Some(Err(Error::Refused(SendError::NotReserved))) => host.enqueue(server, message),
        Some(queued) => queued,
    }
}

pub(super) fn run_in(payload: &[u8]) -> Option<Run> {
    match Letter::decode(payload) {
        Ok(Letter::Run(run)) => Some(run),
        _ => None,
    }
}

fn queued(host: &Host, ticket: &str) -> Option<MessageId> {
    let is_it = |payload: &[u8]| run_in(payload).is_some_and(|run| run.ticket.id == ticket);
    let mut pending = host.node.outbox().map(|pending| pending.id);
    let settled = || host.node.settled().find(|event| is_it(&event.payload)).map(|it| it.id);
    pending.find(|&id| host.node.payload(id).is_some_and(is_it)).or_else(settled)
}

fn end(ledger: &mut Ledger, host: &mut Host, ticket: &str) {
    ledger.playing.retain(|other| other.id != ticket);
    host.set_record(&saved(ticket), None);
}

fn saved(ticket: &str) -> String {
    format!("games/playing/{ticket}")
}
