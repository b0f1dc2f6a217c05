//! A courier with one link and messages in flight on it, and a host that never fails.

use std::num::NonZero;

use arbitrary::Arbitrary;
use reprise_courier::{
    Acknowledge, Answer, BlobId, Capacity, Config, Courier, File, Input, LinkId, LinkInfo, Message,
    MessageId, Notice, Output, PeerId, Timestamp,
    store::{MemoryStore, Store},
};

const LINK: LinkId = LinkId(0);
/// Every file has this hash, so that some which arrive are taken.
const HASH: [u8; 32] = [0; 32];

#[derive(Debug, Arbitrary)]
pub struct Setup {
    tiny_inboxes: bool,
    answers: bool,
}

pub struct Node {
    pub sent: Vec<MessageId>,
    config: Config,
    courier: Courier,
    store: MemoryStore,
    now: Timestamp,
}

impl Node {
    pub fn new(setup: Setup) -> Self {
        let mut config = Config { chunk_bytes: NonZero::<u16>::MIN, ..Config::default() };
        if setup.tiny_inboxes {
            [config.inbox, config.media_inbox] = [Capacity { count: 2, bytes: 64 }; 2];
        }
        if setup.answers {
            config.acknowledge = Acknowledge::WhenAnswered;
        }
        let (courier, store) = (Courier::new(config.clone(), 0), MemoryStore::new());
        let mut node = Self { sent: Vec::new(), config, courier, store, now: Timestamp(0) };
        node.restart();

        let file = File { blob: BlobId(0), size: 20, sha256: HASH };
        node.store.blobs.insert(file.blob, vec![0; 20]);
        for message in [Message::new("a"), Message::new("b"), Message::new("c").with_file(file)] {
            node.sent.push(node.courier.send(node.now, peer(), message).expect("there is room"));
        }
        node.handle(Input::Tick);
        node
    }

    pub fn restart(&mut self) {
        self.courier = Courier::new(self.config.clone(), self.now.0.wrapping_add(1));
        self.store.restore(&mut self.courier).expect("it wrote the store itself");
        self.store.load_into(&mut self.courier, peer()).expect("it wrote the store itself");
        self.now.0 += 1;
        self.handle(Input::LinkUp(LINK, LinkInfo::to(peer())));
    }

    pub fn receive(&mut self, packet: &[u8]) {
        self.handle(Input::Packet(LINK, packet));
    }

    pub fn wait(&mut self, millis: u32) {
        self.now.0 += u64::from(millis);
        self.handle(Input::Tick);
    }

    pub fn confirm_all(&mut self) {
        for id in self.courier.inbox().map(|message| message.id).collect::<Vec<_>>() {
            let answered = self.courier.answer(id, Answer::Reject("no".into())).is_ok();
            assert!(answered || self.courier.confirm(id));
        }
        self.handle(Input::Tick);
    }

    pub fn check(&self) {
        let stats = self.courier.stats();
        assert_eq!(self.courier.audit(), Ok(()));
        assert!(self.config.inbox.holds(stats.inbox), "{stats:?}");
        assert!(self.config.media_inbox.holds(stats.media_inbox), "{stats:?}");
        assert_eq!(stats.scheduled + stats.events, self.sent.len());
    }

    fn handle(&mut self, input: Input) {
        let Self { courier, store, now, .. } = self;
        courier.handle(*now, input);
        while let Some(output) = courier.poll() {
            match output {
                Output::Commit(batch) => {
                    store.commit(batch).expect("memory is not full");
                    courier.handle(*now, Input::Committed);
                }
                Output::ReadChunk(request) => {
                    let bytes = store.read_blob(request.blob, request.offset, request.len);
                    let bytes = bytes.expect("it reads only within its file");
                    courier.handle(*now, Input::ChunkRead(request, Some(&bytes)));
                }
                Output::HashFile(blob) => courier.handle(*now, Input::FileHashed(blob, Some(HASH))),
                Output::Notice(Notice::Corrupt(key)) => panic!("it cannot read its own {key:?}"),
                Output::Transmit { .. } | Output::Call(_) | Output::Notice(_) => {}
            }
        }
    }
}

fn peer() -> PeerId {
    PeerId::from_bytes([1; 32])
}
