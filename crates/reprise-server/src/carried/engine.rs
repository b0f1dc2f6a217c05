//! A node that lasts for one piece of work. It runs in memory, and what it would have written and
//! sent is gathered up, to be committed together or thrown away.

use std::collections::BTreeMap;

use chacha20::ChaCha20Rng;
use reprise_courier::{
    Acknowledge, Answer, Capacity, LinkId, LinkInfo, MessageId, PeerId, Timestamp,
    store::{Engine as _, Key},
};
use reprise_node::{Config, Input, Named, Node, Notice, Output, Received, is_key_package};
use reprise_seal::{Address, Identity, KeyPackage, rand_core::SeedableRng};

use super::{LIFETIME, Packet};
use crate::{StoreError, config::Millis, store::StoreResult};

const LINK: LinkId = LinkId(0);
/// Of one device's unanswered messages: a whole default outbox of ordinary runs.
const INBOX: Capacity = Capacity { count: 512, bytes: 4 << 20 };

pub(super) type Records = Vec<(Key, Vec<u8>)>;
/// Each record is put, or with `None` deleted.
pub(super) type Changes = BTreeMap<Key, Option<Vec<u8>>>;

pub(super) struct Engine {
    node: Node,
    now: Timestamp,
    effects: Effects,
}

#[derive(Default)]
pub(super) struct Effects {
    pub key_packages: Changes,
    pub records: Changes,
    pub replies: Vec<Packet>,
    pub answered: Vec<MessageId>,
}

impl Engine {
    pub fn new(identity: &Identity, key_packages: Records, now: Millis) -> StoreResult<Self> {
        let mut seed = [0; 32];
        getrandom::fill(&mut seed).map_err(StoreError::new)?;
        let mut node = Node::new(config(), identity.clone(), ChaCha20Rng::from_seed(seed));
        node.load(PeerId::NOBODY, key_packages).map_err(StoreError::new)?;
        Ok(Self { node, now: Timestamp(now.unsigned_abs()), effects: Effects::default() })
    }

    /// To the node every device is a neighbour, however its packets travel.
    pub fn meet(&mut self, device: Address, records: Records) -> StoreResult<()> {
        self.node.load(device.peer(), records).map_err(StoreError::new)?;
        self.node.handle(self.now, Input::LinkUp(LINK, LinkInfo::to(device.peer())));
        self.drain();
        // That was its hello, which a real neighbour has had and any other would ignore.
        self.effects.replies.clear();
        Ok(())
    }

    pub fn key_package(&mut self) -> StoreResult<KeyPackage> {
        self.node.last_resort_package(self.now).map_err(StoreError::new)
    }

    /// Returns whether there was room for what it holds.
    pub fn receive(&mut self, packet: &[u8]) -> bool {
        let before = self.node.stats().courier.turned_away;
        self.node.handle(self.now, Input::Packet(LINK, packet));
        self.node.stats().courier.turned_away == before
    }

    pub fn inbox(&mut self) -> impl Iterator<Item = Received> {
        self.drain();
        self.node.inbox()
    }

    /// One that another server has answered meanwhile is left as it is.
    pub fn answer(&mut self, id: MessageId, answer: Answer) {
        let _ = self.node.answer(id, answer);
        self.effects.answered.push(id);
    }

    pub fn finish(mut self) -> Effects {
        self.drain();
        self.effects
    }

    fn drain(&mut self) {
        while let Some(output) = self.node.poll() {
            match output {
                Output::Commit(batch) => {
                    let damaged = batch.set_aside.into_iter().map(|key| (key, None));
                    damaged.chain(batch.records).for_each(|(key, it)| self.effects.note(key, it));
                    self.node.handle(self.now, Input::Committed);
                }
                Output::Transmit { packet, .. } => self.effects.replies.push(packet),
                Output::Notice(Notice::Courier(reprise_courier::Notice::Corrupt(_))) => {
                    tracing::warn!("a damaged record of the courier's is dropped");
                }
                _ => {}
            }
        }
    }
}

impl Effects {
    /// The node's clock is not kept. It times an outbox, and the server sends no messages.
    fn note(&mut self, key: Key, record: Option<Vec<u8>>) {
        if is_key_package(key) {
            self.key_packages.insert(key, record);
        } else if key.peer != PeerId::NOBODY {
            self.records.insert(key, record);
        }
    }
}

fn config() -> Config {
    let delivery = reprise_courier::Config {
        inbox: INBOX,
        media_inbox: Capacity::default(),
        acknowledge: Acknowledge::WhenAnswered,
        lifetime: LIFETIME,
        ..Default::default()
    };
    // A one-time package could be used on two servers at once.
    Config { delivery, max_key_packages: 0, joins_groups: false, ..Config::default() }
}
