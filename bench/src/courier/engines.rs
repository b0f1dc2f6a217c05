//! Two engines on memory stores, joined by the real codec and by nothing else.

use anyhow::{Result, ensure};
use cpu_time::ProcessTime;
use reprise_courier::{
    Capacity, Config, Courier, Input, LinkId, LinkInfo, Message, MessageId, Output, PeerId,
    Timestamp,
    store::{MemoryStore, Store},
};

use super::PAYLOAD;

const LINK: LinkId = LinkId(0);
const IN_FLIGHT: u32 = 10;

pub struct Pair {
    sender: Node,
    receiver: Node,
    now: Timestamp,
}

struct Node {
    courier: Courier,
    store: MemoryStore,
    peer: PeerId,
    largest_packet: usize,
}

impl Pair {
    /// The backlog stays: each round adds as many at its tail as it settles at its head.
    pub fn with_backlog(backlog: usize) -> Result<Self> {
        let config = Config {
            outbox: Capacity { count: usize::MAX, bytes: u64::MAX },
            window: IN_FLIGHT.try_into()?,
            ..Config::default()
        };
        let now = Timestamp(1_800_000_000_000);
        let node = |other| Node::new(config.clone(), PeerId::from_bytes([other; 32]), now);
        let mut pair = Self { sender: node(2)?, receiver: node(1)?, now };
        pair.send(backlog)?;
        Ok(pair)
    }

    /// The CPU-seconds that one message takes to be sent, stored, read, acknowledged and settled,
    /// and then confirmed at both ends.
    pub fn cpu_per_message(&mut self, messages: u32) -> Result<f64> {
        let (start, mut settled) = (ProcessTime::try_now()?, 0);
        while settled < messages as usize {
            settled += self.round()?;
        }
        Ok(start.try_elapsed()?.as_secs_f64() / settled as f64)
    }

    /// What the largest message added to its payload, and the largest ACK.
    pub fn wire_bytes(&self) -> (usize, usize) {
        (self.sender.largest_packet - PAYLOAD.len(), self.receiver.largest_packet)
    }

    fn send(&mut self, count: usize) -> Result<()> {
        for _ in 0..count {
            self.sender.courier.send(self.now, self.sender.peer, Message::new(PAYLOAD))?;
        }
        Ok(())
    }

    fn round(&mut self) -> Result<usize> {
        self.now.0 += 1;
        self.send(IN_FLIGHT as usize)?;
        let Self { sender, receiver, now } = self;
        sender.run(receiver, *now)?;
        receiver.run(sender, *now)?;

        let read: Vec<MessageId> = receiver.courier.inbox().map(|message| message.id).collect();
        ensure!(read.into_iter().all(|id| receiver.courier.confirm(id)));
        let delivered = sender.courier.settled().filter(|event| event.outcome.is_delivered());
        let delivered: Vec<MessageId> = delivered.map(|event| event.id).collect();
        ensure!(delivered.iter().all(|&id| sender.courier.confirm_settled(id)));
        Ok(delivered.len())
    }
}

impl Node {
    fn new(config: Config, peer: PeerId, now: Timestamp) -> Result<Self> {
        let (mut courier, mut store) = (Courier::new(config, 1), MemoryStore::new());
        store.load_into(&mut courier, peer)?;
        courier.handle(now, Input::LinkUp(LINK, LinkInfo::to(peer)));
        Ok(Self { courier, store, peer, largest_packet: 0 })
    }

    fn run(&mut self, other: &mut Self, now: Timestamp) -> Result<()> {
        while let Some(output) = self.courier.poll() {
            match output {
                Output::Commit(batch) => {
                    self.store.commit(batch)?;
                    self.courier.handle(now, Input::Committed);
                }
                Output::Transmit { packet, .. } => {
                    self.largest_packet = self.largest_packet.max(packet.len());
                    other.courier.handle(now, Input::Packet(LINK, &packet));
                }
                other => anyhow::bail!("unexpected {other:?}"),
            }
        }
        Ok(())
    }
}
