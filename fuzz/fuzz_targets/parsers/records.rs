//! What a node and its courier find in their store.

use std::sync::LazyLock;

use chacha20::ChaCha20Rng;
use reprise_courier::{
    LinkId, LinkInfo, Message, Timestamp,
    store::{MemoryStore, Store},
};
use reprise_node::{Config, Input, Named, Node, Output, hop::Hop};
use reprise_seal::{Address, Identity, Time, rand_core::SeedableRng};

use crate::Edit;

const NOW: Timestamp = Timestamp(1_800_000_000_000);
const DIRECT: LinkId = LinkId(0);
const RELAY: LinkId = LinkId(1);

/// One end of a conversation, with messages read, settled and waiting.
pub struct Conversation {
    pub me: Identity,
    pub key_package: Vec<u8>,
    pub time: Time,
    peer: Address,
    store: MemoryStore,
}

pub static CONVERSATION: LazyLock<Conversation> = LazyLock::new(|| {
    let [me, peer] = [1, 2].map(|n| Identity::from_secret([n; 32]));
    let mut ends = [&me, &peer].map(|identity| End::new(identity, MemoryStore::new()));
    let mut packets = Vec::new();
    for (end, other) in ends.iter_mut().zip([&peer, &me]) {
        end.store.restore(&mut end.node).expect("it is empty");
        end.send(other.address());
        packets.push(end.handle(Input::LinkUp(DIRECT, LinkInfo::to(other.address().peer()))));
    }
    while packets.iter().any(|packets| !packets.is_empty()) {
        let heard = ends.iter_mut().zip(packets.iter().rev());
        packets = heard.map(|(end, packets)| end.hear_all(packets)).collect();
    }
    let [mut end, _] = ends;
    assert_eq!(end.node.inbox().count(), 1);
    end.send(peer.address());

    end.handle(Input::RelayUp(RELAY, "relay.example:443"));
    let stock = Hop::Stock { one_time: 0, last_resort: None };
    let told = [Hop::Challenge([0; 32]), stock].map(|hop| hop.encode());
    let said = told.iter().flat_map(|hop| end.handle(Input::Packet(RELAY, hop)));
    let key_package = said.filter_map(|frame| published(&frame)).last().expect("it has stocked up");
    Conversation {
        me,
        key_package,
        time: Time(NOW.0 / 1_000),
        peer: peer.address(),
        store: end.store,
    }
});

/// The checksums are made good, so each record reaches its own parser.
pub fn node(edits: Vec<(u8, Edit)>) {
    let mut store = CONVERSATION.store.clone();
    for (which, edit) in edits {
        let which = usize::from(which) % store.records.len();
        store.records.values_mut().nth(which).into_iter().for_each(|record| {
            edit.apply_under_checksum(record);
        });
    }
    let (mut end, peer) = (End::new(&CONVERSATION.me, store), CONVERSATION.peer.peer());
    if end.store.restore(&mut end.node).is_ok() && end.store.load_into(&mut end.node, peer).is_ok()
    {
        assert!(end.node.inbox().count() <= 1);
    }
}

fn published(frame: &[u8]) -> Option<Vec<u8>> {
    let Ok(Hop::Publish { last_resort, .. }) = Hop::decode(frame) else { return None };
    last_resort.map(Vec::from)
}

struct End {
    node: Node,
    store: MemoryStore,
}

impl End {
    fn new(me: &Identity, store: MemoryStore) -> Self {
        let config = Config { relay_stock: 1, ..Config::default() };
        let random = ChaCha20Rng::from_seed(me.address().to_bytes());
        Self { node: Node::new(config, me.clone(), random), store }
    }

    fn send(&mut self, to: Address) {
        self.store.load_into(&mut self.node, to.peer()).expect("it wrote the store itself");
        self.node.send(NOW, to.peer(), Message::new("hello")).expect("there is room");
        self.handle(Input::Tick);
    }

    fn hear_all(&mut self, packets: &[Vec<u8>]) -> Vec<Vec<u8>> {
        packets.iter().flat_map(|packet| self.handle(Input::Packet(DIRECT, packet))).collect()
    }

    /// Returns what it transmits.
    fn handle(&mut self, input: Input) -> Vec<Vec<u8>> {
        let mut packets = Vec::new();
        self.node.handle(NOW, input);
        while let Some(output) = self.node.poll() {
            match output {
                Output::Commit(batch) => {
                    self.store.commit(batch).expect("memory is not full");
                    self.node.handle(NOW, Input::Committed);
                }
                Output::Load(peer) => {
                    self.store.load_into(&mut self.node, peer).expect("it wrote the store itself");
                }
                Output::Transmit { packet, .. } => packets.push(packet.to_vec()),
                _ => {}
            }
        }
        packets
    }
}
