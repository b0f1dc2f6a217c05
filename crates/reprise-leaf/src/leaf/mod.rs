//! The leaf's loop. Each other file here is one thing that it does.

mod app;
mod connection;
mod door;
mod persist;

use alloc::vec::Vec;
use core::time::Duration;

use reprise_courier::{Capacity, LinkId, Reassembly, Timestamp, store::Store};
use reprise_node::{Input, Node};
use reprise_seal::{Refusal, Time, rand_core::CryptoRng};

use crate::{
    Config, Error, Label, Link, Secrets,
    calendar::Calendar,
    wire::{Greeting, PATIENCE, packets},
};
use connection::Connection;
use door::Door;
use persist::Phone;

/// The node's name for the connection, of which there is one at most.
const LINK: LinkId = LinkId(0);
/// However much arrives, the firmware gets its turn.
const MAX_PACKETS_PER_POLL: usize = 64;
/// Twice what a phone has on its way.
const MAX_PARTIAL_FRAMES: usize = 8;
/// All that can be used before a connection is a hello, of under 200 bytes.
const GREETING_BYTES: u64 = 512;

/// A small device's end of its conversations with its paired phones.
///
/// The firmware calls [`poll`](Self::poll) when bytes have arrived, when the wait that it last
/// returned is over, and after any other call. A call that changes something returns once the change
/// is in the store. `uptime` is a monotonic tick, which may start from zero at each boot.
#[derive(Debug)]
pub struct Leaf<S, L> {
    node: Node,
    store: S,
    link: L,
    label: Label,
    max_phones: usize,
    max_message_bytes: u32,
    reassembly_bytes: u64,
    /// The node's time, which counts only running, when the uptime was zero.
    booted_at: Timestamp,
    now: Timestamp,
    calendar: Calendar,
    phones: Vec<Phone>,
    /// The phones or the floor are not as they are stored.
    has_changed: bool,
    /// A commit failed, and the store has not been read since.
    must_restore: bool,
    reassembly: Reassembly,
    door: Door,
    connection: Option<Connection>,
    last_refusal: Option<Refusal>,
}

impl<S: Store, L: Link> Leaf<S, L> {
    /// Carries on with whatever is in `store`. Keys are drawn from `rng`, so it must never repeat
    /// itself, from one boot to the next either.
    pub fn start(
        config: &Config,
        secrets: Secrets,
        rng: impl CryptoRng + Send + 'static,
        store: S,
        link: L,
    ) -> Result<Self, Error<S::Error>> {
        let now = Timestamp::default();
        let mut leaf = Self {
            label: secrets.label(),
            node: Node::new(config.for_node(), secrets.identity, rng),
            store,
            link,
            max_phones: config.max_phones,
            max_message_bytes: config.delivery.max_message_bytes,
            reassembly_bytes: config.reassembly_bytes(),
            booted_at: now,
            now,
            calendar: Calendar::starting_from(Time::default(), now),
            phones: Vec::new(),
            has_changed: false,
            must_restore: false,
            reassembly: Reassembly::default(),
            door: Door::default(),
            connection: None,
            last_refusal: None,
        };
        let floor = leaf.restore().map_err(Error::Store)?;
        leaf.booted_at = leaf.node.steady_time();
        leaf.calendar = Calendar::starting_from(floor, leaf.booted_at);
        leaf.advance(Duration::ZERO);
        // A phone on a wire has no other way to notice that its connection is gone.
        leaf.challenge();
        Ok(leaf)
    }

    /// Takes what has arrived, and sends what is due. Returns how long the firmware may sleep if
    /// nothing arrives. After an error it should pause, and then poll again.
    pub fn poll(&mut self, uptime: Duration) -> Result<Duration, Error<S::Error>> {
        self.advance(uptime);
        self.work().map_err(Error::Store)
    }

    /// The link, for what the firmware has to do with it.
    pub fn link(&mut self) -> &mut L {
        &mut self.link
    }

    /// The store, for its upkeep and for records of the firmware's own.
    pub fn store(&mut self) -> &mut S {
        &mut self.store
    }

    /// Tells it that the phone has gone, if the link can know. It would otherwise wait a minute.
    pub fn disconnect(&mut self) {
        self.connection = None;
        self.handle(Input::LinkDown(LINK));
    }

    fn work(&mut self) -> Result<Duration, S::Error> {
        self.recover()?;
        if self.hang_up_at().is_some_and(|at| at <= self.now) {
            self.disconnect();
        }
        self.handle(Input::Tick);
        for _ in 0..MAX_PACKETS_PER_POLL {
            let Some(packet) = self.link.receive() else {
                self.flush()?;
                self.node.unload_idle_peers();
                let next = self.node.next_deadline().into_iter().chain(self.hang_up_at()).min();
                return Ok(next.map_or(Duration::MAX, |at| at.since(self.now)));
            };
            self.on_packet(&packet)?;
        }
        self.flush().map(|()| Duration::ZERO)
    }

    fn on_packet(&mut self, packet: &[u8]) -> Result<(), S::Error> {
        let bytes = if self.connection.is_some() { self.reassembly_bytes } else { GREETING_BYTES };
        let room = Capacity { count: MAX_PARTIAL_FRAMES, bytes };
        let Some(frame) = self.reassembly.complete(packet, room) else { return Ok(()) };
        match Greeting::decode(&frame) {
            Some(Greeting::Knock) => self.challenge(),
            Some(Greeting::Hello(hello, signature)) => self.on_hello(&hello, &signature)?,
            Some(Greeting::Challenge { .. }) => {}
            None => {
                let word = self.connection.as_ref().and_then(|it| it.tunnel.open(&frame));
                drop(frame);
                match word {
                    Some(word) => self.on_word(&word)?,
                    None => self.challenge(),
                }
            }
        }
        Ok(())
    }

    fn hang_up_at(&self) -> Option<Timestamp> {
        Some(self.connection.as_ref()?.heard_at.after(PATIENCE))
    }

    fn advance(&mut self, uptime: Duration) {
        self.now = self.now.max(self.booted_at.after(uptime));
        self.node.set_date(self.date());
    }

    fn handle(&mut self, input: Input) {
        self.node.handle(self.now, input);
    }

    fn transmit(&mut self, frame: Vec<u8>) {
        packets(frame, self.link.mtu()).for_each(|packet| self.link.send(&packet));
    }
}
