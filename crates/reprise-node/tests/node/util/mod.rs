mod device;
mod relay;

use std::{
    ops::{Index, IndexMut},
    time::Duration,
};

pub use device::Device;
pub use reprise_courier::{
    Failure, LinkId, LinkInfo, Message, MessageId, Outcome, Stage, Timestamp,
};
pub use reprise_node::*;
pub use reprise_seal::{Address, Refusal};

pub const ALICE: usize = 0;
pub const BOB: usize = 1;
pub const CAROL: usize = 2;
pub const DAVE: usize = 3;
pub const ERIN: usize = 4;

/// A device's link to another has the other's number.
pub const RELAY: LinkId = LinkId(100);

pub const MINUTE: Duration = Duration::from_mins(1);
pub const HOUR: Duration = Duration::from_hours(1);
pub const DAY: Duration = Duration::from_hours(24);

pub fn link(to: usize) -> LinkId {
    LinkId(to as u64)
}

pub fn delivered() -> Outcome {
    Outcome::Delivered { answer: Vec::new() }
}

pub fn numbers(range: std::ops::Range<usize>) -> Vec<String> {
    range.map(|number| number.to_string()).collect()
}

pub fn contains(haystack: &[u8], needle: &[u8]) -> bool {
    haystack.windows(needle.len()).any(|window| window == needle)
}

/// Five devices and a relay, with no links until a test makes them.
pub struct Net {
    devices: Vec<Device>,
    pub relay: relay::Relay,
    /// Every packet that has crossed a link.
    pub overheard: Vec<Vec<u8>>,
}

impl Net {
    pub fn new() -> Self {
        Self::with(|_, _| {})
    }

    pub fn with(adjust: impl Fn(usize, &mut Config)) -> Self {
        Self::at(Timestamp(1_800_000_000_000), adjust)
    }

    pub fn at(now: Timestamp, adjust: impl Fn(usize, &mut Config)) -> Self {
        let device = |number| {
            let mut config = Config::default();
            adjust(number, &mut config);
            Device::new(number, config, now)
        };
        Self {
            devices: (ALICE..=ERIN).map(device).collect(),
            relay: <_>::default(),
            overheard: vec![],
        }
    }

    /// Alice and Bob, linked, after a first message each way.
    pub fn acquainted() -> Self {
        let mut net = Self::new();
        net.connect(ALICE, BOB);
        net.exchange(ALICE, BOB);
        net.exchange(BOB, ALICE);
        net
    }

    /// Sends a message, and checks that it is read and acknowledged.
    #[track_caller]
    pub fn exchange(&mut self, from: usize, to: usize) {
        let id = self.say(from, to, "ping");
        self.run();
        assert_eq!(self[to].read(), ["ping"]);
        assert_eq!(self[from].outcomes(), [(id, delivered())]);
    }

    pub fn say(&mut self, from: usize, to: usize, text: impl ToString) -> MessageId {
        let to = self[to].address;
        self[from].send(to, Message::new(text.to_string()))
    }

    pub fn connect(&mut self, one: usize, other: usize) {
        self.connect_by(one, other, |info| info);
    }

    pub fn connect_by(&mut self, one: usize, other: usize, adjust: impl Fn(LinkInfo) -> LinkInfo) {
        for (here, there) in [(one, other), (other, one)] {
            let info = adjust(LinkInfo::to(self[there].address.peer()));
            self[here].link_up(link(there), info);
        }
        self.run();
    }

    pub fn part(&mut self, one: usize, other: usize) {
        self[one].link_down(link(other));
        self[other].link_down(link(one));
    }

    pub fn meet(&mut self, one: usize, other: usize) {
        self.connect(one, other);
        self.part(one, other);
    }

    pub fn go_online(&mut self, who: usize) {
        self[who].handle(Input::RelayUp(RELAY, relay::NAME));
        self.relay.accept(who);
        self.run();
    }

    pub fn go_offline(&mut self, who: usize) {
        self[who].link_down(RELAY);
        self.relay.close(who);
    }

    pub fn visit_relay(&mut self, who: usize) {
        self.go_online(who);
        self.go_offline(who);
    }

    pub fn all_go_online(&mut self, all: impl IntoIterator<Item = usize>) {
        all.into_iter().for_each(|who| self.go_online(who));
    }

    pub fn all_visit_relay(&mut self, all: impl IntoIterator<Item = usize>) {
        all.into_iter().for_each(|who| self.visit_relay(who));
    }

    /// Moves packets until there are none. No time passes.
    pub fn run(&mut self) {
        for _ in 0..1_000 {
            let before = self.overheard.len();
            for from in 0..self.devices.len() {
                for (on, packet) in std::mem::take(&mut self[from].outgoing) {
                    match on {
                        RELAY => self.relay.receive(from, &packet),
                        LinkId(to) => self[to as usize].hear(link(from), [&packet]),
                    }
                    self.overheard.push(packet);
                }
            }
            let from_relay = std::mem::take(&mut self.relay.outgoing);
            for burst in from_relay.chunk_by(|one, next| one.0 == next.0) {
                self[burst[0].0].hear(RELAY, burst.iter().map(|(_, packet)| packet));
            }
            self.overheard.extend(from_relay.into_iter().map(|(_, packet)| packet));
            if self.overheard.len() == before {
                return;
            }
        }
        panic!("the network does not fall quiet");
    }

    /// Lets time pass on every clock, from one deadline to the next.
    pub fn wait(&mut self, mut left: Duration) {
        while !left.is_zero() {
            let waits =
                self.devices.iter().filter_map(|it| Some(it.node.next_deadline()?.since(it.now)));
            let step = waits.min().unwrap_or(left).clamp(Duration::from_millis(1), left);
            self.devices.iter_mut().for_each(|device| device.pass(step));
            self.run();
            left -= step;
        }
    }

    /// As if every device slept.
    pub fn skip(&mut self, time: Duration) {
        self.devices.iter_mut().for_each(|device| device.pass(time));
        self.run();
    }
}

impl Index<usize> for Net {
    type Output = Device;

    fn index(&self, number: usize) -> &Device {
        &self.devices[number]
    }
}

impl IndexMut<usize> for Net {
    fn index_mut(&mut self, number: usize) -> &mut Device {
        &mut self.devices[number]
    }
}
