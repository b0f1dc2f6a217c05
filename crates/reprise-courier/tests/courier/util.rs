use std::{mem, time::Duration};

use reprise_courier::{
    store::{MemoryStore, Store},
    *,
};
use sha2::{Digest, Sha256};

pub const LINK: LinkId = LinkId(0);
pub const SECOND: Duration = Duration::from_secs(1);
pub const DAY: Duration = Duration::from_hours(24);

pub fn peer(number: u8) -> PeerId {
    PeerId::from_bytes([number; 32])
}

pub fn failed(reason: Failure, may_have_arrived: bool) -> Outcome {
    Outcome::Failed { reason, may_have_arrived }
}

pub fn delivered() -> Outcome {
    Outcome::Delivered { answer: Vec::new() }
}

#[derive(Debug, Clone)]
pub struct Packet {
    pub link: LinkId,
    pub bytes: Vec<u8>,
    pub message: Option<MessageId>,
    pub at: Timestamp,
}

/// A courier with its store and clock. Every call runs it until it has nothing more to do.
pub struct Node {
    pub courier: Courier,
    pub store: MemoryStore,
    pub now: Timestamp,
    pub peer: PeerId,
    pub notices: Vec<Notice>,
    pub calls: Vec<MessageId>,
    pub disk_is_full: bool,
    pub reads_to_fail: u32,
    pub config: Config,
    sent: Vec<Packet>,
    starts: u64,
}

impl Node {
    /// It has no link yet.
    pub fn new(peer: PeerId, adjust: impl FnOnce(&mut Config)) -> Self {
        let mut config = Config::default();
        adjust(&mut config);
        let mut node = Self {
            courier: Courier::new(config.clone(), 0),
            store: MemoryStore::new(),
            now: Timestamp(1_000_000_000_000),
            peer,
            notices: Vec::new(),
            calls: Vec::new(),
            disk_is_full: false,
            reads_to_fail: 0,
            config,
            sent: Vec::new(),
            starts: 0,
        };
        node.restart();
        node
    }

    /// Loses all but the store, links included.
    pub fn restart(&mut self) {
        self.starts += 1;
        self.courier = Courier::new(self.config.clone(), self.starts);
        self.sent.clear();
        self.store.restore(&mut self.courier).unwrap();
        self.store.load_into(&mut self.courier, self.peer).unwrap();
        self.handle(Input::Tick);
    }

    pub fn connect(&mut self) {
        self.connect_by(LINK, LinkInfo::to(self.peer));
    }

    pub fn connect_by(&mut self, link: LinkId, info: LinkInfo) {
        self.store.load_into(&mut self.courier, info.peer).unwrap();
        self.handle(Input::LinkUp(link, info));
    }

    pub fn handle(&mut self, input: Input) {
        self.call(|courier, now| courier.handle(now, input));
    }

    pub fn call<T>(&mut self, call: impl FnOnce(&mut Courier, Timestamp) -> T) -> T {
        let result = call(&mut self.courier, self.now);
        while let Some(output) = self.courier.poll() {
            self.perform(output);
        }
        result
    }

    fn perform(&mut self, output: Output) {
        let Self { courier, store, now, .. } = self;
        match output {
            Output::Commit(batch) => {
                let mut after = if self.disk_is_full { store.clone() } else { mem::take(store) };
                after.commit(batch).unwrap();
                if self.disk_is_full && size(&after) > size(store) {
                    courier.handle(*now, Input::CommitFailed);
                    store.restore(courier).unwrap();
                    store.load_into(courier, self.peer).unwrap();
                } else {
                    *store = after;
                    courier.handle(*now, Input::Committed);
                }
            }
            Output::Transmit { link, packet, message } => {
                self.sent.push(Packet { link, bytes: packet, message, at: *now });
            }
            Output::ReadChunk(request) if self.reads_to_fail > 0 => {
                self.reads_to_fail -= 1;
                courier.handle(*now, Input::ChunkPostponed(request));
            }
            Output::HashFile(blob) if self.reads_to_fail > 0 => {
                self.reads_to_fail -= 1;
                courier.handle(*now, Input::FileHashed(blob, None));
            }
            Output::ReadChunk(request) => {
                let bytes = store.read_blob(request.blob, request.offset, request.len).ok();
                courier.handle(*now, Input::ChunkRead(request, bytes.as_deref()));
            }
            Output::HashFile(blob) => {
                let sha256 = store.blobs.get(&blob).map(|bytes| Sha256::digest(bytes).into());
                courier.handle(*now, Input::FileHashed(blob, sha256));
            }
            Output::Call(id) => self.calls.push(id),
            Output::Notice(notice) => self.notices.push(notice),
        }
    }

    pub fn try_send(&mut self, message: Message) -> Result<MessageId, SendError> {
        let to = self.peer;
        self.call(|courier, now| courier.send(now, to, message))
    }

    pub fn send(&mut self, message: Message) -> MessageId {
        self.try_send(message).unwrap()
    }

    pub fn say(&mut self, text: impl ToString) -> MessageId {
        self.send(Message::new(text.to_string()))
    }

    /// Puts `bytes` in the store, as a host does before it sends a file.
    pub fn file(&mut self, bytes: &[u8]) -> Message {
        let blob = BlobId(self.store.blobs.last_key_value().map_or(0, |(last, _)| last.0 + 1));
        self.store.blobs.insert(blob, bytes.into());
        let sha256 = Sha256::digest(bytes).into();
        Message::new("a file").with_file(File { blob, size: bytes.len() as u64, sha256 })
    }

    pub fn cancel(&mut self, id: MessageId) -> bool {
        self.call(|courier, _| courier.cancel(id))
    }

    /// Lets time pass, waking at each deadline.
    pub fn wait(&mut self, time: Duration) {
        let end = Timestamp(self.now.0 + time.as_millis() as u64);
        while let Some(deadline) = self.courier.next_deadline().filter(|&deadline| deadline <= end)
        {
            self.now = self.now.max(deadline);
            self.handle(Input::Tick);
        }
        self.now = end;
    }

    /// What it has transmitted since this was last asked.
    pub fn packets(&mut self) -> Vec<Packet> {
        if !self.sent.is_empty() {
            self.courier.audit().unwrap();
        }
        mem::take(&mut self.sent)
    }

    pub fn receive<'a>(&mut self, packets: impl IntoIterator<Item = &'a Packet>) {
        for packet in packets {
            self.handle(Input::Packet(packet.link, &packet.bytes));
        }
    }

    /// Reads and confirms the inbox.
    pub fn read(&mut self) -> Vec<String> {
        let messages: Vec<_> = self.courier.inbox().cloned().collect();
        self.call(|courier, _| assert!(messages.iter().all(|message| courier.confirm(message.id))));
        messages.into_iter().map(|message| String::from_utf8(message.payload).unwrap()).collect()
    }

    /// Reads and confirms the terminal events.
    pub fn events(&mut self) -> Vec<(MessageId, Outcome)> {
        let events: Vec<_> =
            self.courier.settled().map(|event| (event.id, event.outcome.clone())).collect();
        self.call(|courier, _| assert!(events.iter().all(|&(id, _)| courier.confirm_settled(id))));
        events
    }

    pub fn pending(&self, id: MessageId) -> Pending {
        match self.courier.status(id) {
            Some(Status::Pending(pending)) => pending,
            other => panic!("{id:?} is {other:?}"),
        }
    }

    /// Nothing is scheduled, nothing more is sent, and the store has no message, event or file.
    #[track_caller]
    pub fn assert_no_trace(&mut self) {
        self.packets();
        self.courier.audit().unwrap();
        assert_eq!((self.courier.next_deadline(), self.courier.stats().scheduled), (None, 0));
        self.connect();
        self.wait(30 * DAY);
        assert_eq!(self.packets().len(), 0);
        let is_clock = |key: &store::Key| key.name == [0; _];
        let left =
            self.store.records.keys().filter(|key| key.is_needed_at_start() && !is_clock(key));
        assert_eq!((left.count(), self.store.blobs.len()), (0, 0));
    }
}

/// In whole blocks, as a disk counts.
fn size(store: &MemoryStore) -> usize {
    store.records.values().chain(store.blobs.values()).map(|bytes| bytes.len().div_ceil(512)).sum()
}

/// Alice and Bob, each with a link to the other.
pub fn pair(adjust: impl Fn(&mut Config)) -> (Node, Node) {
    let mut nodes = [2, 1].map(|other| Node::new(peer(other), &adjust));
    nodes.iter_mut().for_each(Node::connect);
    nodes.into()
}

/// Carries packets both ways until there are no more, and returns how many of `a`'s there were.
pub fn talk(a: &mut Node, b: &mut Node) -> usize {
    let mut count = 0;
    loop {
        let (from_a, from_b) = (a.packets(), b.packets());
        if from_a.is_empty() && from_b.is_empty() {
            return count;
        }
        count += from_a.len();
        b.receive(&from_a);
        a.receive(&from_b);
    }
}

pub fn numbers(range: std::ops::Range<usize>) -> Vec<String> {
    range.map(|number| number.to_string()).collect()
}
