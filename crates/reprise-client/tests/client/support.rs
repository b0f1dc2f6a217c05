use std::{
    fs, iter,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::SeqCst},
    },
    thread,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
pub use reprise_client::Named;
use reprise_client::{
    Address, Client, Clock, Config, Identity, Message, MessageId, Notice, Outcome, StoreKey,
    Timestamp,
    link::{Link, LinkInfo, Mtu},
};

/// Only a test that is failing waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);
pub const NO_WAIT: Duration = Duration::ZERO;

pub fn identity(number: u16) -> Identity {
    let mut secret = [7; 32];
    secret[..2].copy_from_slice(&number.to_le_bytes());
    Identity::from_secret(secret)
}

pub fn peer(number: u16) -> Address {
    identity(number).address()
}

pub fn alice() -> Address {
    peer(0)
}

pub fn bob() -> Address {
    peer(1)
}

pub fn carol() -> Address {
    peer(2)
}

pub fn link_to(peer: Address) -> LinkInfo {
    LinkInfo::to(peer.peer())
}

pub fn store_key() -> StoreKey {
    StoreKey::from_bytes([9; 32])
}

pub fn on_disk(folder: impl AsRef<Path>, config: Config) -> Client {
    Client::open(folder, &store_key(), config).unwrap()
}

/// Its clock stands still, so nothing that a test sees is owed to a retry.
pub fn config(me: Address) -> Config {
    Time::default().config(me)
}

pub fn in_memory(me: Address) -> Client {
    Client::in_memory(config(me)).unwrap()
}

#[derive(Clone, Default)]
pub struct Time(Arc<AtomicU64>);

impl Time {
    pub fn config(&self, me: Address) -> Config {
        let (mut config, time) = (Config::default(), self.clone());
        config.identity = (0..3).find(|&number| peer(number) == me).map(identity);
        config.clock = Clock::new(move || time.now());
        config
    }

    pub fn now(&self) -> Timestamp {
        Timestamp(1_800_000_000_000 + self.0.load(SeqCst))
    }

    pub fn pass(&self, time: Duration, at: &Client) {
        self.0.fetch_add(time.as_millis().try_into().unwrap(), SeqCst);
        at.stats().unwrap();
    }
}

/// Joins two clients until either is closed.
pub fn join(one: &Client, other: &Client) -> [Link; 2] {
    join_watched(one, other, Mtu::UNLIMITED, |_| {})
}

pub fn join_with(one: &Client, other: &Client, mtu: Mtu) {
    join_watched(one, other, mtu, move |packet| assert!(packet.len() <= mtu.get()));
}

/// Returns every byte that passes, either way.
pub fn join_overheard(one: &Client, other: &Client) -> Arc<Mutex<Vec<u8>>> {
    let overheard = Arc::new(Mutex::new(Vec::new()));
    let heard = overheard.clone();
    join_watched(one, other, Mtu::UNLIMITED, move |packet| heard.lock().extend(packet));
    overheard
}

fn join_watched(
    one: &Client,
    other: &Client,
    mtu: Mtu,
    watch: impl Fn(&[u8]) + Clone + Send + 'static,
) -> [Link; 2] {
    let attach = |at: &Client, to: &Client| at.attach(LinkInfo { mtu, ..link_to(to.address()) });
    let ends = [attach(one, other).unwrap(), attach(other, one).unwrap()];
    for (from, to) in [(0, 1), (1, 0)].map(|(from, to)| (ends[from].clone(), ends[to].clone())) {
        let watch = watch.clone();
        thread::spawn(move || carry(&from, &to, watch));
    }
    ends
}

fn carry(from: &Link, to: &Link, watch: impl Fn(&[u8])) {
    while let Ok(packets) = from.take(Duration::MAX) {
        packets.iter().for_each(|packet| watch(packet));
        to.deliver(packets).ok();
    }
    to.close();
}

/// Gives the two a conversation, and leaves them with no link and nothing to read.
pub fn introduce(one: &Client, other: &Client) {
    let ends = join(one, other);
    assert_delivered(one, &send_numbers(one, other.address(), 1));
    take_texts(other, 1);
    ends.iter().for_each(Link::close);
    for client in [one, other] {
        client.stats().unwrap();
        while client.notice(NO_WAIT).unwrap().is_some() {}
    }
}

/// A link whose hello has been taken, so that what comes next is the test's.
pub fn greeted(client: &Client, info: LinkInfo) -> Link {
    let link = client.attach(info).unwrap();
    assert_eq!(link.take(PATIENCE).unwrap().len(), 1);
    link
}

pub fn holds(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window == part)
}

pub fn numbers(count: usize) -> Vec<String> {
    (0..count).map(|n| n.to_string()).collect()
}

pub fn send_numbers(from: &Client, to: impl Named, count: usize) -> Vec<MessageId> {
    let sent = from.send_all(to, numbers(count).into_iter().map(Message::new));
    sent.into_iter().map(Result::unwrap).collect()
}

/// Reads and confirms `count` messages.
pub fn take_texts(client: &Client, count: usize) -> Vec<String> {
    let mut texts = Vec::new();
    while texts.len() < count {
        let messages = client.receive_many(count - texts.len(), PATIENCE).unwrap();
        assert!(!messages.is_empty(), "only {} of {count} arrived", texts.len());
        client.confirm_all(messages.iter().map(|message| message.id)).unwrap();
        texts.extend(messages.into_iter().map(|one| String::from_utf8(one.payload).unwrap()));
    }
    texts
}

/// Reads and confirms the next terminal event.
pub fn take_event(client: &Client) -> (MessageId, Outcome) {
    let event = client.settled(PATIENCE).unwrap().expect("nothing settled");
    client.confirm_settled(event.id).unwrap();
    (event.id, event.outcome)
}

#[track_caller]
pub fn assert_delivered(client: &Client, ids: &[MessageId]) {
    for &id in ids {
        assert_eq!(take_event(client), (id, Outcome::Delivered { answer: Vec::new() }));
    }
}

#[track_caller]
pub fn assert_idle(client: &Client) {
    let stats = client.stats().unwrap().courier;
    let boxes = [stats.outbox, stats.media_outbox, stats.inbox, stats.media_inbox];
    assert_eq!((boxes.map(|used| used.count), stats.events), ([0; 4], 0));
}

pub fn await_notice<T>(client: &Client, wanted: impl FnMut(Notice) -> Option<T>) -> T {
    iter::from_fn(|| client.notice(PATIENCE).unwrap()).find_map(wanted).expect("no such notice")
}

/// For what no call waits for.
#[track_caller]
pub fn until(mut is_so: impl FnMut() -> bool) {
    let began = Instant::now();
    while !is_so() {
        assert!(began.elapsed() < PATIENCE, "it never came to pass");
        thread::sleep(Duration::from_millis(5));
    }
}

pub fn noise(len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    fastrand::Rng::with_seed(len as u64).fill(&mut bytes);
    bytes
}

pub fn blob_count(store: &Path) -> usize {
    fs::read_dir(store.join("blobs")).unwrap().count()
}

/// The default options, with a change.
pub fn usual<T: Default>(change: impl FnOnce(&mut T)) -> T {
    let mut options = T::default();
    change(&mut options);
    options
}
