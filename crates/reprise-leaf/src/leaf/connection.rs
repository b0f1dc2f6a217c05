//! Talking to the phone that was let in.

use alloc::vec::Vec;

use reprise_courier::{LinkInfo, Timestamp, store::Store};
use reprise_node::{Input, Named};
use reprise_seal::{Address, Signed};

use super::{LINK, Leaf};
use crate::{
    Link, Report,
    wire::{Hello, Intent, Nonce, Tag, Tunnel, Word},
};

#[derive(Debug)]
pub(super) struct Connection {
    pub phone: Address,
    pub tunnel: Tunnel,
    pub challenge: Nonce,
    pub tag: Tag,
    pub heard_at: Timestamp,
    /// Until it has come, the node knows of no link.
    pub awaits_welcome: bool,
    /// To the hello or the Welcome. It is kept until the phone shows that it has gone on.
    answer: Option<Vec<u8>>,
}

impl Connection {
    pub fn new(
        hello: &Hello,
        phone: Address,
        tunnel: Tunnel,
        answer: Vec<u8>,
        heard_at: Timestamp,
    ) -> Self {
        let (challenge, tag, answer) = (hello.challenge, hello.tag(), Some(answer));
        let awaits_welcome = hello.intent != Intent::Talk;
        Self { phone, tunnel, challenge, tag, heard_at, awaits_welcome, answer }
    }
}

impl<S: Store, L: Link> Leaf<S, L> {
    pub(super) fn connect(&mut self, connection: Connection) -> Result<(), S::Error> {
        self.disconnect();
        if !connection.awaits_welcome {
            self.handle(Input::LinkUp(LINK, LinkInfo::to(connection.phone.peer())));
        }
        self.connection = Some(connection);
        self.repeat_answer();
        self.flush()
    }

    pub(super) fn repeat_answer(&mut self) {
        if let Some(answer) = self.connection.as_ref().and_then(|it| it.answer.clone()) {
            self.transmit(answer);
        }
    }

    pub(super) fn say(&mut self, word: &Word) {
        if let Some(frame) = self.connection.as_ref().map(|it| it.tunnel.wrap(word)) {
            self.transmit(frame);
        }
    }

    pub(super) fn on_word(&mut self, word: &[u8]) -> Result<(), S::Error> {
        let Some(connection) = &mut self.connection else { return Ok(()) };
        connection.heard_at = self.now;
        match (Word::decode(word), connection.awaits_welcome) {
            (Some(Word::Welcome(welcome)), true) => return self.on_welcome(&welcome),
            (Some(Word::Welcome(_)), false) => self.repeat_answer(),
            // The node would put fragments together, within a phone's limits.
            (Some(Word::Packet(envelope @ [0..0x80, ..])), false) => {
                connection.answer = None;
                self.handle(Input::Packet(LINK, envelope));
            }
            (Some(Word::Probe(number)), false) => self.say(&Word::Report(number, self.report())),
            _ => {}
        }
        Ok(())
    }

    /// If the Welcome is refused or cannot be stored, the phone's next word gets a challenge.
    fn on_welcome(&mut self, welcome: &Signed) -> Result<(), S::Error> {
        let Some(connection) = self.connection.take() else { return Ok(()) };
        self.load(connection.phone)?;
        let joined = self.node.join(connection.phone, welcome);
        self.flush()?;
        match joined {
            Ok(confirmation) => {
                let answer = Some(connection.tunnel.wrap(&Word::Joined(&confirmation)));
                return self.connect(Connection { awaits_welcome: false, answer, ..connection });
            }
            Err(why) => self.last_refusal = Some(why),
        }
        Ok(())
    }

    fn report(&self) -> Report {
        let held = self.node.stats().courier;
        let [phones, outbox, inbox] = [self.phones.len(), held.outbox.count, held.inbox.count]
            .map(|count| count.try_into().unwrap_or(u32::MAX));
        Report { date: self.date(), phones, outbox, inbox }
    }
}
