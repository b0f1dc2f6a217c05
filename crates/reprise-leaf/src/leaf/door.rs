//! Who is let in. Until a hello has passed, nothing is stored and nothing reaches the node.

use alloc::vec::Vec;
use core::time::Duration;

use reprise_courier::{Timestamp, store::Store};
use reprise_node::Named;
use reprise_seal::{Address, Signature};

use super::{Connection, Leaf, Phone};
use crate::{
    Link, Rebuff,
    wire::{Greeting, Hello, Intent, Nonce, PATIENCE, Terms, Tunnel, Word},
};

/// A hello costs a signature check and a key agreement, and may be a guess at the secret.
const CHECK_EVERY: Duration = Duration::from_secs(1);
/// So that four may come at once.
const CHECK_EARLY: Duration = Duration::from_secs(3);

#[derive(Debug, Default)]
pub(super) struct Door {
    /// With when it was drawn. Asking does not change it, so a stranger cannot spoil a phone's answer.
    challenge: Option<(Nonce, Timestamp)>,
    next_check: Timestamp,
}

impl Door {
    fn current(&self, now: Timestamp) -> Option<Nonce> {
        self.challenge.filter(|&(_, drawn)| now.since(drawn) < PATIENCE).map(|(nonce, _)| nonce)
    }

    fn may_check(&mut self, now: Timestamp) -> bool {
        let may = self.next_check.since(now) <= CHECK_EARLY;
        if may {
            self.next_check = self.next_check.max(now).after(CHECK_EVERY);
        }
        may
    }
}

impl<S: Store, L: Link> Leaf<S, L> {
    pub(super) fn challenge(&mut self) {
        let challenge = self.door.current(self.now).unwrap_or_else(|| {
            self.door.challenge.insert((self.node.device().random(), self.now)).0
        });
        let connection = self.connection.as_ref().map_or([0; _], |it| it.tag);
        self.transmit(Greeting::Challenge { challenge, connection }.encode());
    }

    pub(super) fn on_hello(&mut self, hello: &Hello, signed: &Signature) -> Result<(), S::Error> {
        let is_repeat = |it: &Connection| (it.challenge, it.tag) == (hello.challenge, hello.tag());
        if self.connection.as_ref().is_some_and(is_repeat) {
            self.repeat_answer();
        } else if self.door.current(self.now) != Some(hello.challenge) {
            self.challenge();
        } else if self.door.may_check(self.now) {
            match hello.verify(self.address(), signed) {
                Ok(phone) if phone != self.address() => return self.answer_hello(hello, phone),
                refused => self.last_refusal = refused.err(),
            }
        }
        Ok(())
    }

    fn answer_hello(&mut self, hello: &Hello, phone: Address) -> Result<(), S::Error> {
        let tunnel = Tunnel::new(self.node.device().identity(), phone, hello);
        let verdict = match hello.intent {
            Intent::Talk => self.admit(hello, phone),
            Intent::Pair(_) => self.pair(hello, phone),
            Intent::Unpair => self.dismiss(phone),
        };
        let rebuff = match &verdict {
            Ok(Ok((bond, package))) => {
                let terms = Terms { bond: *bond, max_message_bytes: self.max_message_bytes };
                let answer = tunnel.wrap(&Word::Admitted { terms, package });
                self.door.challenge = None;
                return self.connect(Connection::new(hello, phone, tunnel, answer, self.now));
            }
            Ok(Err(rebuff)) => *rebuff,
            Err(_) => Rebuff::StoreFailed,
        };
        self.transmit(tunnel.wrap(&Word::Rebuffed(rebuff)));
        verdict.map(drop)
    }

    /// It writes nothing yet, so that a full store shuts out no phone that would drain it.
    fn admit(&mut self, hello: &Hello, phone: Address) -> Verdict<S::Error> {
        let Some(bond) = self.bond_with(phone) else { return Ok(Err(Rebuff::NotPaired)) };
        self.load(phone)?;
        Ok(self.tell_date(hello.date).map(|()| (bond, Vec::new())))
    }

    fn pair(&mut self, hello: &Hello, phone: Address) -> Verdict<S::Error> {
        if !hello.proves(&self.label) {
            return Ok(Err(Rebuff::WrongSecret));
        }
        let known = self.bond_with(phone);
        if known.is_none() && self.phones.len() >= self.max_phones {
            return Ok(Err(Rebuff::TooManyPhones));
        }
        self.disconnect();
        self.load(phone)?;
        if hello.date < self.calendar.floor() {
            // They would not be valid, and would not expire, until the date that is given up.
            self.node.withdraw_key_packages();
        }
        self.calendar.overrule(hello.date, self.now);
        self.node.set_date(hello.date);
        let bond = known.unwrap_or_else(|| u32::from_be_bytes(self.node.device().random()));
        self.phones.extend(known.is_none().then_some(Phone { address: phone, bond }));
        self.has_changed = true;
        let package = self.node.offer(phone).map_err(|_| Rebuff::StoreFailed);
        self.flush()?;
        Ok(package.map(|package| (bond, package.as_bytes().into())))
    }

    fn dismiss(&mut self, phone: Address) -> Verdict<S::Error> {
        if self.bond_with(phone).is_some() {
            self.door.challenge = None;
            self.forget(phone)?;
            self.flush()?;
        }
        Ok(Err(Rebuff::NotPaired))
    }

    /// All of it goes in the next commit.
    pub(super) fn forget(&mut self, phone: Address) -> Result<(), S::Error> {
        if self.connection.as_ref().is_some_and(|it| it.phone == phone) {
            self.disconnect();
        }
        self.load(phone)?;
        self.node.forget(phone);
        self.phones.retain(|it| it.address != phone);
        self.has_changed = true;
        Ok(())
    }

    pub(super) fn bond_with(&self, phone: Address) -> Option<u32> {
        self.phones.iter().find(|it| it.address == phone).map(|it| it.bond)
    }

    pub(super) fn load(&mut self, phone: Address) -> Result<(), S::Error> {
        self.store.load_into(&mut self.node, phone.peer())
    }
}

/// The bond, and a key package if the phone is pairing.
type Verdict<E> = Result<Result<(u32, Vec<u8>), Rebuff>, E>;
