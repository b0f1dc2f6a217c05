//! Getting tickets: a fresh one for play, and books in the background.

use std::time::Duration;

use reprise_protocol::Ticket;
use serde_json::json;
use ureq::http::Method;

use super::{
    Core, Error, Game, Games, Result,
    book::{Edition, Issued, Refill},
    ledger::{Ledger, Reading},
};
use crate::{host::Host, link::Stop, random};

const FIRST_BACKOFF: Duration = Duration::from_secs(1);
/// Also the longest sleep, since a timer stands still while the device is suspended.
const MAX_BACKOFF: Duration = Duration::from_secs(300);

impl Games {
    /// Gets the device ready to play `game` with no network, and returns how many runs that is good
    /// for. From then on the stock is kept up in the background, as it is after a
    /// [`start`](Self::start), even if this fails.
    pub fn stock_up(&self, game: &Game) -> Result<usize> {
        let (core, edition) = (&self.0.core, game.edition());
        let used = edition.clone();
        core.host.transact(move |host| Ledger::edit(host, |it, _| _ = it.use_book(&used)))?;
        let stocked = core.refill(&edition).and_then(|()| core.bind_device());
        let stocked = stocked.and_then(|()| core.meet_server(&Stop::default()));
        core.upkeep.ring();
        stocked.and_then(|()| self.tickets_left(game))
    }

    /// How many runs of `game` can be started with no network before they are only practice.
    pub fn tickets_left(&self, game: &Game) -> Result<usize> {
        let edition = game.edition();
        Ok(self.0.core.host.look(move |host| {
            let mut ledger = Ledger::read(host)?;
            let time = ledger.server_time(host.now());
            Ok(ledger.book(&edition).map_or(0, |book| book.usable(time)))
        })?)
    }
}

impl Core {
    pub fn keep_stocked(&self, stop: &Stop) {
        let mut backoff = Duration::ZERO;
        while !stop.is_raised() {
            let wait = match self.do_upkeep(stop) {
                Ok(next) => {
                    backoff = Duration::ZERO;
                    next.min(MAX_BACKOFF)
                }
                Err(error) => {
                    backoff = (backoff * 2).clamp(FIRST_BACKOFF, MAX_BACKOFF);
                    error.retry_after() + backoff.mul_f64(0.5 + fastrand::f64() / 2.0)
                }
            };
            self.upkeep.wait(stop, wait);
        }
    }

    /// A ticket of this moment, and the server's time.
    pub fn draw(&self, edition: &Edition, timeout: Option<Duration>) -> Result<(Ticket, i64)> {
        let token = self.account(timeout)?.token;
        let issued: Issued = self.ask(|api| {
            let (path, version) = (["games", &edition.game, "tickets"], &edition.version);
            let request = api.send(Method::POST, &path, json!({ "version": version }));
            request.token(&token).within(timeout).json()
        })?;
        let server_time = issued.issued_at();
        Ok((issued.ticket(edition), server_time))
    }

    /// Returns how long it is until there is more to do. A chore that the server refuses holds up
    /// no other.
    fn do_upkeep(&self, stop: &Stop) -> Result<Duration> {
        let mut outcome = self.submit_orphans();
        let mut note = |done: Result<()>| match done {
            Err(Error::Unreachable(_)) => done,
            _ => {
                outcome = outcome.clone().and(done);
                Ok(())
            }
        };
        for (edition, _) in self.schedule()?.iter().filter(|(_, wait)| wait.is_zero()) {
            note(self.refill(edition))?;
        }
        note(self.bind_device())?;
        note(self.draw_for_leaves())?;
        outcome?;
        self.meet_server(stop)?;
        Ok(self.schedule()?.into_iter().map(|(_, wait)| wait).min().unwrap_or(Duration::MAX))
    }

    fn schedule(&self) -> Result<Vec<(Edition, Duration)>> {
        let (ledger, now) = self.host.look(|host| Ok((Ledger::read(host)?, host.now())))?;
        let time = ledger.server_time(now);
        let kept_up = ledger.books.iter().filter(|book| book.is_kept_up);
        Ok(kept_up.map(|book| (book.edition.clone(), book.due_in(now, time))).collect())
    }

    /// Asks for tickets, if it is time to.
    fn refill(&self, edition: &Edition) -> Result<()> {
        self.account(None)?;
        let Some((id, held)) = self.begin_refill(edition.clone())? else { return Ok(()) };
        // Read after the id, so that one player's tickets never answer the next player's asking.
        let token = self.account(None)?.token;
        let answer = self.ask(|api| {
            let body = json!({ "version": edition.version, "held": held });
            let path = ["games", &edition.game, "ticket-books", &id];
            let answer = api.send(Method::PUT, &path, body).token(&token).answer()?;
            Ok((answer.json()?, answer.is_new))
        });
        match answer {
            Ok((refill, is_new)) => self.finish_refill(edition.clone(), id, refill, is_new),
            Err(error) if error.has_no_tickets() => self.give_up(edition.clone()).and(Err(error)),
            Err(error) => Err(error),
        }
    }

    /// The id to ask under, and how many tickets are held.
    fn begin_refill(&self, edition: Edition) -> Result<Option<(String, usize)>> {
        let new_id = hex::encode(random::bytes::<16>()?);
        Ok(self.host.transact(move |host| {
            let (mut ledger, now) = (Ledger::read(host)?, host.now());
            let time = ledger.server_time(now);
            let due = ledger.book(&edition).filter(|book| book.due_in(now, time).is_zero());
            let Some(book) = due else { return Ok(None) };
            let held = book.usable(time);
            if let Some(id) = &book.asking_as {
                return Ok(Some((id.clone(), held)));
            }
            book.asking_as = Some(new_id.clone());
            ledger.write(host);
            Ok(Some((new_id, held)))
        })?)
    }

    fn finish_refill(
        &self,
        edition: Edition,
        id: String,
        refill: Refill,
        is_new: bool,
    ) -> Result<()> {
        let finish = move |ledger: &mut Ledger, host: &mut Host| {
            let now = host.now();
            // An answer that is given again may be days old.
            if let Some(issued) = refill.tickets.first()
                && (is_new || ledger.clock.is_none())
            {
                ledger.clock = Some(Reading { server: issued.issued_at(), device: now });
            }
            let time = ledger.server_time(now);
            if let Some(book) = ledger.book(&edition) {
                book.refill(&id, refill, now, time);
            }
            ledger.meet_wants(host);
        };
        Ok(self.host.transact(|host| Ledger::edit(host, finish))?)
    }

    fn give_up(&self, edition: Edition) -> Result<()> {
        Ok(self.host.transact(move |host| {
            Ledger::edit(host, |ledger, _| {
                ledger.book(&edition).into_iter().for_each(|book| book.is_kept_up = false);
            })
        })?)
    }
}

impl Error {
    pub(super) fn has_no_tickets(&self) -> bool {
        self.is_no_such_version() || self.code() == Some("version_retired")
    }
}
