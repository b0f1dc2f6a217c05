use std::{
    fs, iter,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::SeqCst},
    },
    thread,
    time::Duration,
};

use reprise_client::{
    Client, Clock, Config, Message, MessageId, Notice, Outcome, PeerId, Timestamp,
    link::{Link, LinkInfo, Mtu},
    peer_named,
};

/// Only a test that is failing waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);
pub const NO_WAIT: Duration = Duration::ZERO;

pub fn alice() -> PeerId {
    peer_named("alice")
}

pub fn bob() -> PeerId {
    peer_named("bob")
}

/// Its clock stands still, so nothing that a test sees is owed to a retry.
pub fn config(me: PeerId) -> Config {
    Time::default().config(me)
}

pub fn in_memory(me: PeerId) -> Client {
    Client::in_memory(config(me)).unwrap()
}

#[derive(Clone, Default)]
pub struct Time(Arc<AtomicU64>);

impl Time {
    pub fn config(&self, me: PeerId) -> Config {
        let (mut config, elapsed) = (Config::new(me), self.0.clone());
        config.clock = Clock::new(move || Timestamp(1_000_000 + elapsed.load(SeqCst)));
        config
    }

    pub fn pass(&self, time: Duration, at: &Client) {
        self.0.fetch_add(time.as_millis().try_into().unwrap(), SeqCst);
        at.stats().unwrap();
    }
}

/// Joins two clients until either is closed.
pub fn join(one: &Client, other: &Client) {
    join_with(one, other, Mtu::UNLIMITED);
}

pub fn join_with(one: &Client, other: &Client, mtu: Mtu) {
    let attach = |at: &Client, to: &Client| at.attach(LinkInfo { mtu, ..LinkInfo::to(to.id()) });
    let ends = [attach(one, other).unwrap(), attach(other, one).unwrap()];
    for (from, to) in [(0, 1), (1, 0)].map(|(from, to)| (ends[from].clone(), ends[to].clone())) {
        thread::spawn(move || carry(&from, &to, mtu));
    }
}

fn carry(from: &Link, to: &Link, mtu: Mtu) {
    while let Ok(packets) = from.take(Duration::MAX) {
        assert!(packets.iter().all(|packet| packet.len() <= mtu.get()));
        to.deliver(packets).ok();
    }
    to.close();
}

pub fn numbers(count: usize) -> Vec<String> {
    (0..count).map(|n| n.to_string()).collect()
}

pub fn send_numbers(from: &Client, to: PeerId, count: usize) -> Vec<MessageId> {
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
    let stats = client.stats().unwrap();
    let boxes = [stats.outbox, stats.media_outbox, stats.inbox, stats.media_inbox];
    assert_eq!((boxes.map(|used| used.count), stats.events), ([0; 4], 0));
}

pub fn await_notice<T>(client: &Client, wanted: impl FnMut(Notice) -> Option<T>) -> T {
    iter::from_fn(|| client.notice(PATIENCE).unwrap()).find_map(wanted).expect("no such notice")
}

pub fn noise(len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    fastrand::Rng::with_seed(len as u64).fill(&mut bytes);
    bytes
}

pub fn blob_count(store: &Path) -> usize {
    fs::read_dir(store.join("blobs")).unwrap().count()
}
