//! A leaf, a phone, the air between them and the one clock that both go by.

use std::{
    collections::{BTreeSet, VecDeque},
    mem,
    time::Duration,
};

use chacha20::ChaCha20Rng;
use reprise_client::{Failure, Label, Message, MessageId, Outcome, Timestamp, link::Packet};
use reprise_courier::codec::{decode, encode};
use reprise_leaf::{
    Config, Error, Link, Mtu, Secrets,
    flash::{FlashError, FlashStore, SimulatedFlash},
    rand_core::SeedableRng,
};

use super::phone::{Phone, Production};

pub const SECOND: Duration = Duration::from_secs(1);
pub const DAY: Duration = Duration::from_hours(24);
pub const YEAR: Duration = Duration::from_hours(365 * 24);
/// 2001, 2027, past the end of 32-bit seconds in 2040, and 2110.
pub const DATES: [Timestamp; 4] = [
    Timestamp(1_000_000_000_000),
    Timestamp(1_800_000_000_000),
    Timestamp(2_220_000_000_000),
    Timestamp(4_420_000_000_000),
];
pub const WIDE: Mtu = Mtu::new(512).unwrap();
pub const DELIVERED: Outcome = Outcome::Delivered { answer: Vec::new() };

pub type Leaf = reprise_leaf::Leaf<FlashStore<SimulatedFlash>, Radio>;

pub fn failed(reason: Failure, may_have_arrived: bool) -> Outcome {
    Outcome::Failed { reason, may_have_arrived }
}

pub fn secrets(seed: u64) -> Secrets {
    Secrets::generate(&mut ChaCha20Rng::seed_from_u64(seed))
}

/// The leaf's address, and a secret that is one bit out.
pub fn wrong_label() -> Label {
    let (identity, mut secret): ([u8; 32], [u8; 16]) = decode(&secrets(0).to_bytes()).unwrap();
    secret[15] ^= 1;
    Secrets::from_bytes(&encode(&(identity, secret))).unwrap().label()
}

#[derive(Debug)]
pub struct Radio {
    mtu: Mtu,
    pub arriving: VecDeque<Packet>,
    pub sent: Vec<Packet>,
}

impl Link for Radio {
    fn mtu(&self) -> Mtu {
        self.mtu
    }

    fn send(&mut self, packet: &[u8]) {
        assert!(packet.len() <= self.mtu.get());
        self.sent.push(packet.into());
    }

    fn receive(&mut self) -> Option<Packet> {
        self.arriving.pop_front()
    }
}

/// What becomes of the packets that one end has sent at once.
pub type Air = Box<dyn FnMut(Vec<Packet>) -> Vec<Packet>>;

pub struct World<P = Production> {
    pub phone: P,
    pub leaf: Leaf,
    pub flash: SimulatedFlash,
    pub label: Label,
    pub now: Timestamp,
    pub uptime: Duration,
    pub air: Air,
    /// Every packet that has been on its way to the leaf, and from it.
    pub recorded: [Vec<Packet>; 2],
    pub boots: u64,
    config: Config,
    mtu: Mtu,
    confirmed: BTreeSet<MessageId>,
}

pub struct Plan {
    pub date: Timestamp,
    pub mtu: Mtu,
    pub config: Config,
    pub flash: SimulatedFlash,
    /// How often the leaf has started before. Each start draws other random numbers.
    pub boots: u64,
}

impl Plan {
    pub fn at(date: Timestamp) -> Self {
        Self {
            date,
            mtu: WIDE,
            config: Config::default(),
            flash: SimulatedFlash::new(16),
            boots: 0,
        }
    }
}

pub fn start(
    config: &Config,
    flash: &SimulatedFlash,
    mtu: Mtu,
    boots: u64,
) -> Result<Leaf, Error<FlashError>> {
    let radio = Radio { mtu, arriving: VecDeque::new(), sent: Vec::new() };
    let (store, rng) = (
        FlashStore::open(flash.clone()).map_err(Error::Store)?,
        ChaCha20Rng::seed_from_u64(!boots),
    );
    Leaf::start(config, secrets(0), rng, store, radio)
}

impl<P: Phone> World<P> {
    pub fn new(Plan { date, mtu, config, flash, boots }: Plan) -> Self {
        let label = secrets(0).label();
        Self {
            phone: P::new(date, label.address(), mtu),
            leaf: start(&config, &flash, mtu, boots).unwrap(),
            flash,
            label,
            now: date,
            uptime: Duration::ZERO,
            air: Box::new(|packets| packets),
            recorded: Default::default(),
            boots,
            config,
            mtu,
            confirmed: BTreeSet::new(),
        }
    }

    pub fn paired(plan: Plan) -> Self {
        let mut world = Self::new(plan);
        world.pair();
        world
    }

    #[track_caller]
    pub fn pair(&mut self) {
        self.phone.pair(self.now, &self.label);
        self.until(|world| world.phone.is_paired());
    }

    /// Puts another phone on the link, and returns the one that was.
    pub fn swap(&mut self, other: P) -> P {
        mem::replace(&mut self.phone, other)
    }

    pub fn another_phone(&self) -> P {
        P::new(self.now, self.label.address(), self.mtu)
    }

    /// What it had sent is still on its way.
    pub fn reboot(&mut self) {
        self.flash.restore_power();
        (self.boots, self.uptime) = (self.boots + 1, Duration::ZERO);
        let sent = mem::take(&mut self.leaf.link().sent);
        self.leaf = start(&self.config, &self.flash, self.mtu, self.boots).expect("it boots");
        self.leaf.link().sent.splice(..0, sent);
    }

    /// Makes a call of the firmware's. If the power goes, it boots and makes the call again.
    #[track_caller]
    pub fn call<T>(
        &mut self,
        call: impl Fn(&mut Leaf, Duration) -> Result<T, Error<FlashError>>,
    ) -> T {
        loop {
            match call(&mut self.leaf, self.uptime) {
                _ if !self.flash.has_power() => self.reboot(),
                result => return result.unwrap(),
            }
        }
    }

    pub fn pass(&mut self, time: Duration) {
        (self.now, self.uptime) = (self.now.after(time), self.uptime + time);
    }

    /// Gives packets to the leaf alone, and returns what it sends.
    pub fn tell_leaf(&mut self, packets: Vec<Packet>) -> Vec<Packet> {
        self.leaf.link().arriving.extend(packets);
        loop {
            let polled = self.leaf.poll(self.uptime);
            assert!(
                !self.flash.has_power()
                    || matches!(polled, Ok(_) | Err(Error::Store(FlashError::Full)))
            );
            if !self.flash.has_power() {
                self.reboot();
            } else if self.leaf.link().arriving.is_empty() {
                return mem::take(&mut self.leaf.link().sent);
            }
        }
    }

    /// Carries packets until neither end has more to say at this instant.
    pub fn talk(&mut self) {
        let mut to_leaf = Vec::new();
        for _ in 0..1_000 {
            let from_leaf = self.tell_leaf(to_leaf);
            self.recorded[1].extend_from_slice(&from_leaf);
            let from_phone = self.phone.exchange(self.now, (self.air)(from_leaf));
            self.recorded[0].extend_from_slice(&from_phone);
            if from_phone.is_empty() {
                return;
            }
            to_leaf = (self.air)(from_phone);
        }
        panic!("the two never fall silent");
    }

    pub fn talk_for(&mut self, seconds: u32) {
        for _ in 0..seconds {
            self.talk();
            self.pass(SECOND);
        }
    }

    #[track_caller]
    pub fn until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        for _ in 0..3 * 3_600 {
            self.talk();
            if is_done(self) {
                return;
            }
            self.pass(SECOND);
        }
        panic!("it did not happen in three hours");
    }

    /// Under a key, as firmware does that may lose its power during a send.
    #[track_caller]
    pub fn send(&mut self, payload: &str) -> MessageId {
        let (phone, key) = (self.phone.address(), &payload[..payload.len().min(16)]);
        self.call(|leaf, uptime| leaf.send(uptime, phone, Message::new(payload).key(key)))
    }

    /// Reads and confirms the leaf's inbox.
    pub fn read(&mut self) -> Vec<String> {
        let messages: Vec<_> = self.leaf.inbox().collect();
        for message in &messages {
            assert!(self.confirmed.insert(message.id), "a message came twice");
            self.call(|leaf, _| leaf.confirm(message.id));
        }
        messages.into_iter().map(|message| String::from_utf8(message.payload).unwrap()).collect()
    }

    /// Reads and confirms the leaf's terminal events.
    pub fn events(&mut self) -> Vec<(MessageId, Outcome)> {
        let events: Vec<_> = self.leaf.settled().map(|event| (event.id, event.outcome)).collect();
        for &(id, _) in &events {
            assert!(self.confirmed.insert(id), "a message ended twice");
            self.call(|leaf, _| leaf.confirm_settled(id));
        }
        events
    }

    /// Sends `count` messages each way. Each must arrive once and in order, and be acknowledged.
    #[track_caller]
    pub fn converse(&mut self, count: usize) {
        let texts = |from| Vec::from_iter((0..count).map(|n| format!("{n} from the {from}")));
        let mut ids: Vec<_> = texts("leaf").iter().map(|text| self.send(text)).collect();
        texts("phone").iter().for_each(|text| self.phone.send(self.now, Message::new(&**text)));
        let (mut read, mut events, mut outcomes) = (Vec::new(), Vec::new(), Vec::new());
        self.until(|world| {
            read.extend(world.read());
            events.extend(world.events());
            outcomes.extend(world.phone.outcomes());
            events.len() >= count && outcomes.len() >= count
        });
        events.sort_by_key(|&(id, _)| id);
        assert_eq!((read, self.phone.read()), (texts("phone"), texts("leaf")));
        assert_eq!(events, Vec::from_iter(ids.drain(..).map(|id| (id, DELIVERED))));
        assert_eq!(outcomes, vec![DELIVERED; count]);
    }

    /// Lets a day pass and sends a message each way, which must bring new keys.
    #[track_caller]
    pub fn update_keys(&mut self) {
        let before = self.leaf.conversation();
        assert!(before.is_some());
        self.pass(DAY + 60 * SECOND);
        self.converse(1);
        self.until(|world| world.leaf.conversation().is_some_and(|id| Some(id) != before));
    }

    /// Whatever is sent meanwhile is lost.
    pub fn apart(&mut self, what: impl FnOnce(&mut Self)) {
        let air = mem::replace(&mut self.air, Box::new(|_| Vec::new()));
        what(self);
        self.talk();
        self.air = air;
    }

    /// The leaf's power is off all that time.
    pub fn leave_in_a_drawer(&mut self, time: Duration) {
        self.pass(time);
        self.reboot();
    }
}
