//! A handheld that plays the bundled game. It gets tickets from its phone, plays one, sends the run,
//! prints its rank and switches off. After a power cut it carries on from what its flash holds.

#![no_std]
#![no_main]

extern crate alloc;

mod game;
mod wallet;

use core::time::Duration;

use board::{Leaf, say, uptime};
use reprise_leaf::{Address, Config, Message, Received, flash::FlashError};
use reprise_protocol::{Letter, Placing, Standing, Verdict};

use wallet::Wallet;

/// Enough for a few runs that a flat battery ends.
const TICKETS_AT_ONCE: u8 = 3;
/// A phone may have none to give.
const ASK_AGAIN: Duration = Duration::from_secs(60);
/// As long as a ticket lasts.
const RUN_LIFETIME: Duration = Duration::from_hours(30 * 24);

type Result<T> = core::result::Result<T, reprise_leaf::Error<FlashError>>;

struct Handheld {
    leaf: Leaf,
    may_ask_at: Duration,
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut handheld = Handheld { leaf: board::boot(&Config::default()), may_ask_at: uptime() };
    say!("switched on as {}", handheld.leaf.address());
    loop {
        board::sleep(handheld.work().unwrap_or_else(|error| {
            say!("{error}");
            Duration::from_secs(1)
        }));
    }
}

impl Handheld {
    /// Does one thing, and returns how long it may then sleep.
    fn work(&mut self) -> Result<Duration> {
        let wait = self.leaf.poll(uptime())?;
        let message = self.leaf.inbox().next();
        // A run's event is its only trace until its verdict comes, so that one is left unconfirmed.
        let event = self.leaf.settled().find(|it| it.key.is_none() || !it.outcome.is_delivered());
        let is_waiting =
            self.leaf.outbox().next().is_some() || self.leaf.settled().next().is_some();
        let phone = self.leaf.connected().or_else(|| self.leaf.phones().next());

        if let Some(message) = message {
            self.read(message)?;
        } else if let Some(event) = event {
            event.key.inspect(|ticket| say!("the phone never took the run on {ticket}"));
            self.leaf.confirm_settled(event.id)?;
        } else if is_waiting || !phone.map_or(Ok(false), |phone| self.play_or_ask(phone))? {
            return Ok(wait.min(ASK_AGAIN));
        }
        Ok(Duration::ZERO)
    }

    fn read(&mut self, Received { id, payload, .. }: Received) -> Result<()> {
        match Letter::decode(&payload) {
            Ok(Letter::Tickets(tickets)) => {
                let held = Wallet::add(&mut self.leaf, id, tickets)?;
                say!("holding {held} tickets");
            }
            Ok(Letter::Verdict { ticket, verdict }) => {
                show(&ticket, &verdict);
                self.forget_run()?;
                self.leaf.confirm(id)?;
                board::switch_off()
            }
            _ => {}
        }
        self.leaf.confirm(id)
    }

    /// Returns whether it did either.
    fn play_or_ask(&mut self, phone: Address) -> Result<bool> {
        if let Some(ticket) = Wallet::take(&mut self.leaf)? {
            say!("playing {}", ticket.id);
            let run = game::play(ticket);
            let (ticket, score) = (run.ticket.id.clone(), run.claimed["score"]);
            let letter = Message::new(Letter::Run(run).encode()).key(ticket.clone());
            self.send_run(phone, &letter.pinned().lifetime(RUN_LIFETIME));
            say!("finished {ticket} with {score}");
        } else if uptime() >= self.may_ask_at && self.leaf.connected().is_some() {
            let (game, version) = (game::NAME.into(), game::VERSION.into());
            let want = Letter::WantTickets { game, version, count: TICKETS_AT_ONCE };
            self.leaf.send(uptime(), phone, Message::new(want.encode()))?;
            self.may_ask_at = uptime() + ASK_AGAIN;
            say!("asking {phone} for tickets");
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Until it is stored. Its key makes a second try harmless.
    fn send_run(&mut self, phone: Address, run: &Message) {
        while let Err(error) = self.leaf.send(uptime(), phone, run.clone()) {
            say!("{error}");
            board::sleep(Duration::from_secs(1));
            self.leaf.poll(uptime()).ok();
        }
    }

    /// A verdict may overtake the ACK of its run.
    fn forget_run(&mut self) -> Result<()> {
        while let Some(pending) = { self.leaf.outbox().next() } {
            self.leaf.cancel(pending.id)?;
        }
        while let Some(event) = { self.leaf.settled().next() } {
            self.leaf.confirm_settled(event.id)?;
        }
        Ok(())
    }
}

fn show(ticket: &str, verdict: &Verdict) {
    match verdict {
        Verdict::Refused { code, .. } => say!("refused {ticket}: {}", code.escape_default()),
        Verdict::Accepted(run) => match run.boards.iter().find(|it| it.board == game::BOARD) {
            Some(&Placing { standing: Some(Standing { rank, .. }), .. }) => {
                say!("ranked {ticket} at {rank}");
            }
            _ => say!("verified {ticket}, and not ranked"),
        },
    }
}
