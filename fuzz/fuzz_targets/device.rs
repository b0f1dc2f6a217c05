//! A node with a relay and one peer, and a host that never fails.

use chacha20::ChaCha20Rng;
use reprise_courier::{
    LinkId, Message, MessageId, Timestamp,
    store::{MemoryStore, Store},
};
use reprise_node::{Config, Input, Named, Node, Notice, Output, hop::Hop};
use reprise_seal::{Address, Identity, rand_core::SeedableRng};

const RELAY: LinkId = LinkId(0);

pub struct Device {
    pub node: Node,
    pub peer: Address,
    /// The packets and key packages that it has given the relay.
    pub given: Vec<Vec<u8>>,
    pub last_tag: u64,
    identity: Identity,
    store: MemoryStore,
    now: Timestamp,
    /// The payload of each is its id's place here.
    sent: Vec<MessageId>,
}

impl Device {
    /// Logged in, and with a message waiting.
    pub fn new(me: &Identity, peer: &Identity) -> Self {
        let now = Timestamp(1_800_000_000_000);
        let mut device = Self {
            node: new_node(me, now),
            peer: peer.address(),
            given: Vec::new(),
            last_tag: 0,
            identity: me.clone(),
            store: MemoryStore::new(),
            now,
            sent: Vec::new(),
        };
        device.restart();
        device.hear(Hop::Stock { one_time: 0, last_resort: None });
        device.send();
        device
    }

    pub fn restart(&mut self) {
        self.now.0 += 1;
        self.node = new_node(&self.identity, self.now);
        self.store.restore(&mut self.node).expect("it wrote the store itself");
        self.connect();
    }

    pub fn connect(&mut self) {
        self.handle(Input::RelayUp(RELAY, "relay.example:443"));
    }

    pub fn hear(&mut self, hop: Hop) {
        self.receive(&hop.encode());
    }

    pub fn receive(&mut self, packet: &[u8]) {
        self.handle(Input::Packet(RELAY, packet));
    }

    pub fn wait(&mut self, seconds: u32) {
        self.now.0 += u64::from(seconds) * 1_000;
        self.handle(Input::Tick);
    }

    pub fn send(&mut self) {
        let (to, message) = (self.peer.peer(), Message::new(self.sent.len().to_be_bytes()));
        self.store.load_into(&mut self.node, to).expect("it wrote the store itself");
        self.sent.extend(self.node.send(self.now, to, message));
        self.handle(Input::Tick);
    }

    pub fn check_against(&self, sender: &Self) {
        assert_eq!(self.node.audit(), Ok(()));
        let (me, mut read) = (self.node.address().peer(), Vec::new());
        for message in self.node.inbox().filter(|message| message.id.peer() == self.peer.peer()) {
            let id = message.id.at_other_end(me);
            let place = sender.sent.iter().position(|&sent| sent == id).expect("it was sent");
            assert_eq!(message.payload, place.to_be_bytes());
            read.push(id);
        }
        assert!(read.is_sorted_by(|one, next| one < next), "{read:?}");
        for event in sender.node.settled().filter(|event| event.outcome.is_delivered()) {
            assert!(read.contains(&event.id), "{event:?}");
        }
    }

    fn handle(&mut self, input: Input) {
        self.node.handle(self.now, input);
        while let Some(output) = self.node.poll() {
            match output {
                Output::Commit(batch) => {
                    self.store.commit(batch).expect("memory is not full");
                    self.node.handle(self.now, Input::Committed);
                }
                Output::Load(peer) => {
                    self.store.load_into(&mut self.node, peer).expect("it wrote the store itself");
                }
                Output::Transmit { packet, .. } => self.give(&packet),
                Output::Notice(Notice::Courier(reprise_courier::Notice::Corrupt(key))) => {
                    panic!("it cannot read its own {key:?}");
                }
                _ => {}
            }
        }
    }

    fn give(&mut self, frame: &[u8]) {
        match Hop::decode(frame).expect("it speaks the relay's protocol") {
            Hop::Deposit { tag, packet, .. } => {
                self.last_tag = tag;
                self.given.push(packet.into());
            }
            Hop::Publish { one_time, last_resort, .. } => {
                self.given.extend(one_time.into_iter().chain(last_resort).map(Vec::from));
            }
            _ => {}
        }
    }
}

/// Its randomness differs from one start to the next, and from its peer's.
fn new_node(me: &Identity, now: Timestamp) -> Node {
    let mut seed = me.address().to_bytes();
    seed[..8].copy_from_slice(&now.0.to_be_bytes());
    let config = Config { relay_stock: 1, ..Config::default() };
    Node::new(config, me.clone(), ChaCha20Rng::from_seed(seed))
}
