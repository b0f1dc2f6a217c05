use std::{
    iter,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use reprise_client::{
    Address, Client, Clock, Config, Error, Identity, Label, LeafError, Message, Named, Notice,
    Outcome, Pairing, Rebuff, Timestamp,
    link::{Link, LinkInfo, Mtu, Packet},
};

use super::world::DATES;
use crate::{failing_store::Faulty, support::on_disk};

/// A phone with one link to one leaf.
pub trait Phone {
    /// The instants that it can be tested at.
    fn dates() -> Vec<Timestamp>;
    fn new(now: Timestamp, leaf: Address, mtu: Mtu) -> Self;
    fn address(&self) -> Address;
    fn pair(&mut self, now: Timestamp, label: &Label);
    fn is_paired(&self) -> bool;
    /// Takes what has arrived, and gives all that it then has to send.
    fn exchange(&mut self, now: Timestamp, arrived: Vec<Packet>) -> Vec<Packet>;
    fn send(&mut self, now: Timestamp, message: Message);
    /// Reads and confirms its inbox.
    fn read(&mut self) -> Vec<String>;
    /// Reads and confirms its terminal events.
    fn outcomes(&mut self) -> Vec<Outcome>;
    fn restart(&mut self);
}

/// The client itself, told the time by the test.
pub struct Production {
    pub client: Client,
    pub identity: Identity,
    /// How far its clock is ahead of the world's, in milliseconds.
    pub ahead: i64,
    pub store: Faulty,
    config: Config,
    link: Link,
    info: LinkInfo,
    leaf: Address,
    clock: Arc<AtomicU64>,
}

impl Production {
    /// It becomes the phone whose store is in `folder`, or a new one that keeps its store there.
    pub fn move_to(&mut self, folder: &Path) {
        self.config.identity = None;
        self.client = on_disk(folder, self.config.clone());
        self.link = self.client.attach(self.info).unwrap();
    }

    pub fn notices(&self) -> Vec<Notice> {
        iter::from_fn(|| self.client.notice(Duration::ZERO).unwrap()).collect()
    }

    pub fn rebuffs(&self) -> Vec<Rebuff> {
        let rebuff = |it| if let Notice::Rebuffed { why, .. } = it { Some(why) } else { None };
        self.notices().into_iter().filter_map(rebuff).collect()
    }

    pub fn pairings(&self) -> Vec<Pairing> {
        self.client.leaves().unwrap().iter().map(|leaf| leaf.pairing).collect()
    }

    /// A call is answered before its round ends, and the rest of that must not see the next instant.
    fn tell_time(&self, now: Timestamp) {
        self.finish_round();
        self.clock.store(now.0.saturating_add_signed(self.ahead), Ordering::Relaxed);
    }

    /// This call is answered at the end of one, when all that came before has been dealt with.
    fn finish_round(&self) {
        self.client.stats().unwrap();
    }
}

impl Phone for Production {
    fn dates() -> Vec<Timestamp> {
        DATES.into()
    }

    fn new(now: Timestamp, leaf: Address, mtu: Mtu) -> Self {
        let (clock, store, mut config) =
            (Arc::new(AtomicU64::new(now.0)), Faulty::default(), Config::default());
        let (shown, identity) =
            (clock.clone(), Identity::from_secret([0; 32].map(|_| fastrand::u8(..))));
        config.identity = Some(identity.clone());
        config.clock = Clock::new(move || Timestamp(shown.load(Ordering::Relaxed)));
        let client = Client::with_store(store.clone(), config.clone()).unwrap();
        let info = LinkInfo { peer: leaf.peer(), mtu, cost: 1 };
        let link = client.attach(info).unwrap();
        Self { client, identity, ahead: 0, config, link, info, leaf, store, clock }
    }

    fn address(&self) -> Address {
        self.client.address()
    }

    fn pair(&mut self, now: Timestamp, label: &Label) {
        self.tell_time(now);
        let begun = self.client.pair(label, Duration::ZERO);
        assert!(matches!(begun, Err(Error::Leaf(LeafError::Unanswered))), "{begun:?}");
    }

    fn is_paired(&self) -> bool {
        self.pairings() == [Pairing::Paired]
    }

    fn exchange(&mut self, now: Timestamp, arrived: Vec<Packet>) -> Vec<Packet> {
        self.tell_time(now);
        self.link.deliver(arrived).unwrap();
        let take = || {
            self.finish_round();
            Some(self.link.take(Duration::ZERO).unwrap()).filter(|packets| !packets.is_empty())
        };
        iter::from_fn(take).flatten().collect()
    }

    fn send(&mut self, now: Timestamp, message: Message) {
        self.tell_time(now);
        self.client.send(self.leaf, message).unwrap();
    }

    fn read(&mut self) -> Vec<String> {
        let messages = self.client.receive_many(usize::MAX, Duration::ZERO).unwrap();
        assert!(messages.iter().all(|message| message.from == self.leaf));
        self.client.confirm_all(messages.iter().map(|message| message.id)).unwrap();
        messages.into_iter().map(|message| String::from_utf8(message.payload).unwrap()).collect()
    }

    fn outcomes(&mut self) -> Vec<Outcome> {
        let events = self.client.settled_many(usize::MAX, Duration::ZERO).unwrap();
        self.client.confirm_all_settled(events.iter().map(|event| event.id)).unwrap();
        events.into_iter().map(|event| event.outcome).collect()
    }

    fn restart(&mut self) {
        self.client.close();
        self.client = Client::with_store(self.store.clone(), self.config.clone()).unwrap();
        self.link = self.client.attach(self.info).unwrap();
    }
}
