use std::time::Duration;

use chacha20::ChaCha8Rng;
use reprise_courier::{
    BlobId, File, Status,
    store::{MemoryStore, Store},
};
use reprise_seal::{Identity, rand_core::SeedableRng};
use sha2::{Digest, Sha256};

use super::*;

/// A node and its host.
pub struct Device {
    pub node: Node,
    pub identity: Identity,
    pub address: Address,
    pub store: MemoryStore,
    pub now: Timestamp,
    pub outgoing: Vec<(LinkId, Vec<u8>)>,
    pub notices: Vec<Notice>,
    pub hang_ups: usize,
    pub commits_to_fail: usize,
    /// Files are hashed only after the next restart.
    pub hashes_slowly: bool,
    config: Config,
    seed: u64,
}

impl Device {
    pub fn new(number: usize, config: Config, now: Timestamp) -> Self {
        let identity = Identity::from_secret([number as u8; 32]);
        let mut device = Self {
            node: Node::new(config.clone(), identity.clone(), ChaCha8Rng::seed_from_u64(0)),
            address: identity.address(),
            identity,
            store: MemoryStore::new(),
            now,
            outgoing: Vec::new(),
            notices: Vec::new(),
            hang_ups: 0,
            commits_to_fail: 0,
            hashes_slowly: false,
            config,
            seed: (number as u64) << 32,
        };
        device.restart();
        device
    }

    /// Its links are gone, and so is what it had not put on them.
    pub fn restart(&mut self) {
        (self.seed, self.hashes_slowly) = (self.seed + 1, false);
        let rng = ChaCha8Rng::seed_from_u64(self.seed);
        self.node = Node::new(self.config.clone(), self.identity.clone(), rng);
        self.outgoing.clear();
        self.store.restore(&mut self.node).unwrap();
        self.handle(Input::Tick);
    }

    pub fn lose_store(&mut self) {
        self.store = MemoryStore::new();
        self.restart();
    }

    pub fn pass(&mut self, time: Duration) {
        self.now = self.now.after(time);
        self.handle(Input::Tick);
    }

    pub fn link_up(&mut self, link: LinkId, info: LinkInfo) {
        self.store.load_into(&mut self.node, info.peer).unwrap();
        self.handle(Input::LinkUp(link, info));
    }

    pub fn link_down(&mut self, link: LinkId) {
        self.handle(Input::LinkDown(link));
        self.outgoing.retain(|&(on, _)| on != link);
    }

    /// They share one commit.
    pub fn hear<'a>(&mut self, on: LinkId, packets: impl IntoIterator<Item = &'a Vec<u8>>) {
        let inputs = packets.into_iter().map(|packet| Input::Packet(on, packet));
        self.call(|node, now| inputs.for_each(|input| node.handle(now, input)));
    }

    /// What it has sent, which then goes nowhere unless the test carries it.
    pub fn intercept(&mut self) -> Vec<Vec<u8>> {
        self.outgoing.drain(..).map(|(_, packet)| packet).collect()
    }

    pub fn handle(&mut self, input: Input) {
        self.call(|node, now| node.handle(now, input));
    }

    pub fn call<T>(&mut self, call: impl FnOnce(&mut Node, Timestamp) -> T) -> T {
        let result = call(&mut self.node, self.now);
        while let Some(output) = self.node.poll() {
            self.perform(output);
        }
        result
    }

    fn perform(&mut self, output: Output) {
        let Self { node, store, now, .. } = self;
        match output {
            Output::Commit(_) if self.commits_to_fail > 0 => {
                self.commits_to_fail -= 1;
                node.handle(*now, Input::CommitFailed);
                store.restore(node).unwrap();
            }
            Output::Commit(batch) => {
                store.commit(batch).unwrap();
                node.handle(*now, Input::Committed);
            }
            Output::Transmit { link, packet } => self.outgoing.push((link, packet)),
            Output::Load(peer) => store.load_into(node, peer).unwrap(),
            Output::Call(_) => panic!("no line is up"),
            Output::HangUp(_) => self.hang_ups += 1,
            Output::ReadChunk(chunk) => {
                let bytes = store.read_blob(chunk.blob, chunk.offset, chunk.len).ok();
                node.handle(*now, Input::ChunkRead(chunk, bytes.as_deref()));
            }
            Output::HashFile(_) if self.hashes_slowly => {}
            Output::HashFile(blob) => {
                let sha256 = Sha256::digest(&store.blobs[&blob]).into();
                node.handle(*now, Input::FileHashed(blob, Some(sha256)));
            }
            Output::Notice(notice) => self.notices.push(notice),
        }
    }

    pub fn try_send(
        &mut self,
        to: impl Named,
        message: Message,
    ) -> Result<MessageId, reprise_courier::SendError> {
        let to = to.peer();
        self.store.load_into(&mut self.node, to).unwrap();
        self.call(|node, now| node.send(now, to, message))
    }

    pub fn send(&mut self, to: impl Named, message: Message) -> MessageId {
        self.try_send(to, message).unwrap()
    }

    pub fn file(&mut self, bytes: &[u8]) -> Message {
        let blob = BlobId(self.store.blobs.len() as u64);
        self.store.blobs.insert(blob, bytes.into());
        let sha256 = Sha256::digest(bytes).into();
        Message::new("a file").with_file(File { blob, size: bytes.len() as u64, sha256 })
    }

    pub fn received_file(&self) -> Option<&[u8]> {
        let file = self.node.inbox().find_map(|message| message.file)?;
        Some(&self.store.blobs[&file.blob])
    }

    /// Reads and confirms the inbox.
    pub fn receive(&mut self) -> Vec<Received> {
        let all: Vec<_> = self.node.inbox().collect();
        self.call(|node, _| assert!(all.iter().all(|message| node.confirm(message.id))));
        all
    }

    pub fn read(&mut self) -> Vec<String> {
        self.receive().into_iter().map(|it| String::from_utf8(it.payload).unwrap()).collect()
    }

    /// Reads and confirms the terminal events.
    pub fn events(&mut self) -> Vec<Settled> {
        let all: Vec<_> = self.node.settled().collect();
        self.call(|node, _| assert!(all.iter().all(|event| node.confirm_settled(event.id))));
        all
    }

    pub fn outcomes(&mut self) -> Vec<(MessageId, Outcome)> {
        self.events().into_iter().map(|event| (event.id, event.outcome)).collect()
    }

    #[track_caller]
    pub fn stage(&self, id: MessageId) -> Stage {
        match self.node.status(id) {
            Some(Status::Pending(pending)) => pending.stage,
            other => panic!("{id:?} is not pending: {other:?}"),
        }
    }

    /// Since the last call, each reason once.
    pub fn refusals(&mut self) -> Vec<Refusal> {
        let mut all: Vec<_> = self
            .notices
            .drain(..)
            .filter_map(|it| if let Notice::Refused { why, .. } = it { Some(why) } else { None })
            .collect();
        all.sort();
        all.dedup();
        all
    }
}
