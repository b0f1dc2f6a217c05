//! Two nodes on memory stores, joined by a direct link or by a relay that only passes packets on.

use anyhow::{Result, bail, ensure};
use chacha20::ChaCha20Rng;
use reprise_courier::{
    LinkId, LinkInfo, Message, MessageId, Timestamp,
    store::{MemoryStore, Store},
};
use reprise_node::{Config, Input, Named, Node, Output, hop::Hop};
use reprise_seal::{Identity, rand_core::SeedableRng};

use super::{PAYLOAD, START};

const LINK: LinkId = LinkId(0);
/// As in the courier's benchmark.
const IN_FLIGHT: usize = 10;

#[derive(Clone, Copy)]
pub enum Way {
    Direct,
    Relay,
}

pub struct Pair {
    sender: Host,
    receiver: Host,
    now: Timestamp,
}

struct Host {
    node: Node,
    store: MemoryStore,
    way: Way,
    largest_packet: usize,
}

impl Pair {
    /// With their conversation started, and its Welcome answered.
    pub fn new(way: Way) -> Result<Self> {
        let [alice, bob] = [1, 2].map(|n| Identity::from_secret([n; 32]));
        let (sender, receiver) = (Host::new(&alice, &bob, way)?, Host::new(&bob, &alice, way)?);
        let mut pair = Self { sender, receiver, now: START };
        pair.deliver(IN_FLIGHT)?;
        (pair.sender.largest_packet, pair.receiver.largest_packet) = (0, 0);
        Ok(pair)
    }

    /// Has each message sealed, stored, sent, opened, stored, read, acknowledged and settled, and
    /// then confirmed at both ends.
    pub fn deliver(&mut self, messages: usize) -> Result<()> {
        self.deliver_in_bursts(messages, IN_FLIGHT)
    }

    pub fn deliver_in_bursts(&mut self, messages: usize, burst: usize) -> Result<()> {
        ensure!(messages.is_multiple_of(burst));
        (0..messages / burst).try_for_each(|_| self.round(burst))
    }

    /// The largest message and the largest ACK, as they left their devices.
    pub fn wire_bytes(&self) -> (f64, f64) {
        (self.sender.largest_packet as f64, self.receiver.largest_packet as f64)
    }

    fn round(&mut self, burst: usize) -> Result<()> {
        self.now.0 += 1;
        let Self { sender, receiver, now } = self;
        for _ in 0..burst {
            sender.node.send(*now, receiver.node.address().peer(), Message::new(PAYLOAD))?;
        }
        while sender.run(receiver, *now)? | receiver.run(sender, *now)? {}

        let read = receiver.node.inbox().filter(|message| message.payload == PAYLOAD);
        let read: Vec<MessageId> = read.map(|message| message.id).collect();
        let delivered = sender.node.settled().filter(|event| event.outcome.is_delivered());
        let delivered: Vec<MessageId> = delivered.map(|event| event.id).collect();
        ensure!(read.len() == burst && delivered.len() == burst, "some did not arrive");
        ensure!(read.into_iter().all(|id| receiver.node.confirm(id)));
        ensure!(delivered.into_iter().all(|id| sender.node.confirm_settled(id)));
        Ok(())
    }
}

impl Host {
    fn new(me: &Identity, peer: &Identity, way: Way) -> Result<Self> {
        let rng = ChaCha20Rng::from_seed(me.address().to_bytes());
        let (mut node, peer) =
            (Node::new(Config::default(), me.clone(), rng), peer.address().peer());
        let mut store = MemoryStore::new();
        store.restore(&mut node)?;
        store.load_into(&mut node, peer)?;
        match way {
            Way::Direct => node.handle(START, Input::LinkUp(LINK, LinkInfo::to(peer))),
            Way::Relay => node.handle(START, Input::RelayUp(LINK, "relay.example:443")),
        }
        let mut host = Self { node, store, way, largest_packet: 0 };
        if matches!(way, Way::Relay) {
            host.hear(START, Hop::Stock { one_time: 0, last_resort: None });
        }
        Ok(host)
    }

    /// Returns whether it sent anything.
    fn run(&mut self, other: &mut Self, now: Timestamp) -> Result<bool> {
        let mut sent = false;
        while let Some(output) = self.node.poll() {
            match output {
                Output::Commit(batch) => {
                    self.store.commit(batch)?;
                    self.node.handle(now, Input::Committed);
                }
                Output::Transmit { packet, .. } => {
                    (sent, self.largest_packet) = (true, self.largest_packet.max(packet.len()));
                    match self.way {
                        Way::Direct => other.node.handle(now, Input::Packet(LINK, &packet)),
                        Way::Relay => self.relay(other, now, Hop::decode(&packet)?),
                    }
                }
                Output::Notice(_) => {}
                other => bail!("unexpected {other:?}"),
            }
        }
        Ok(sent)
    }

    fn relay(&mut self, other: &mut Self, now: Timestamp, hop: Hop) {
        match hop {
            Hop::Claim { of } => self.hear(now, Hop::Claimed { of, package: None }),
            Hop::Deposit { tag, packet, .. } => {
                self.hear(now, Hop::Took { tag });
                other.hear(now, Hop::Mail { tag, from: self.node.address(), packet });
            }
            _ => {}
        }
    }

    fn hear(&mut self, now: Timestamp, hop: Hop) {
        self.node.handle(now, Input::Packet(LINK, &hop.encode()));
    }
}
