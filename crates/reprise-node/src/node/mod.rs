//! The node's one way in and one way out. Each other file here is one thing that it does.

mod app;
mod carry;
mod control;
mod guest;
mod keys;
mod links;
mod mail;
mod opening;
mod pairing;
mod persist;
mod receive;
mod relay;
mod routes;
mod sealing;

use alloc::{collections::VecDeque, vec::Vec};
use core::{mem, time::Duration};

use reprise_courier::{
    self as courier, Courier, LinkId, PeerId, Timestamp,
    collections::{Map, Set},
};
use reprise_seal::{Address, Device, Identity, Keyring, Refusal, Time, rand_core::CryptoRng};

use crate::{
    Config, FULL, Input, Notice, Output, Stats,
    group::Groups,
    holder::Cargo,
    hop::Hop,
    peer::Peer,
    records::Record,
    timers::{Timer, Timers},
};

const TIDY_EVERY: Duration = Duration::from_hours(1);

/// A device's end of every conversation.
///
/// A host [restores](reprise_courier::store::Store::restore) it, then goes round the same loop as
/// for a [`Courier`].
#[derive(Debug)]
pub struct Node {
    pub(crate) config: Config,
    pub(crate) device: Device,
    pub(crate) courier: Courier,
    pub(crate) state: State,
    links: links::Links,
    timers: Timers,
    now: Timestamp,
    /// The time of day, if the host tells that apart from `now`.
    date: Option<Time>,
    pub(crate) sealed: u64,
    refused: u64,
}

/// All that follows from the store, and is thrown away when a commit fails.
#[derive(Debug, Default)]
pub(crate) struct State {
    start: persist::Start,
    pub peers: Map<PeerId, Peer>,
    pub keyring: Keyring,
    pub groups: Groups,
    cargo: Cargo,
    pub changed: Set<Record>,
    damaged: Vec<courier::store::Key>,
    /// Peers that may have something to seal, or need a route.
    pub to_tend: Set<PeerId>,
    /// Paired peers that have messages which may not be sealed yet.
    paced: Vec<PeerId>,
    /// Peers whose key package has been asked for or, by a guest, whose invitation.
    seeking: Set<PeerId>,
    /// Whether a neighbour may have a parcel due and room for it.
    to_offer: bool,
    /// Frames that concern a peer which is being loaded.
    waiting: Map<PeerId, Vec<(LinkId, Vec<u8>)>>,
    mail_answers: Vec<(LinkId, Hop<'static>)>,
    pub after_commit: VecDeque<Output>,
}

impl Node {
    /// A node with nothing loaded. Keys are drawn from `rng`, so it must never repeat itself.
    pub fn new(config: Config, identity: Identity, rng: impl CryptoRng + Send + 'static) -> Self {
        let device = Device::new(identity, rng);
        Self {
            courier: Courier::new(config.delivery.clone(), u64::from_be_bytes(device.random())),
            links: links::Links::new(u32::from_be_bytes(device.random())),
            config,
            device,
            state: State::default(),
            timers: Timers::default(),
            now: Timestamp::default(),
            date: None,
            sealed: 0,
            refused: 0,
        }
    }

    /// What others write to.
    pub fn address(&self) -> Address {
        self.device.address()
    }

    /// Its identity and its randomness, for a layer around it.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// For a host with no clock, which must tell it again as time passes. Stamps and key packages
    /// then go by `date`, and `now` need only count the time that passes, so no date ends a message.
    pub fn set_date(&mut self, date: Time) {
        self.date = Some(date);
    }

    /// As [the courier's](Courier::steady_time). Once it is restored, this is where it left off.
    pub fn steady_time(&self) -> Timestamp {
        self.courier.steady_time()
    }

    /// Tells the node the time, in milliseconds since the Unix epoch, and something that happened.
    pub fn handle(&mut self, now: Timestamp, input: Input) {
        self.tell_time(now);
        match input {
            Input::Tick => {}
            Input::Committed => self.on_committed(),
            Input::CommitFailed => self.on_commit_failed(),
            Input::LinkUp(link, info) => self.on_link_up(link, info),
            Input::LinkDown(link) => self.on_link_down(link),
            Input::LinkFull(link) => self.pass(courier::Input::LinkFull(link)),
            Input::LinkReady(link) => self.pass(courier::Input::LinkReady(link)),
            Input::Packet(link, packet) => self.on_packet(link, packet),
            _ if !FULL => {}
            Input::RelayUp(link, name) => self.on_relay_up(link, name),
            Input::LineUp(peer) => self.pass(courier::Input::LineUp(peer)),
            Input::LineDown(peer) => self.pass(courier::Input::LineDown(peer)),
            Input::Called(id, result) => self.pass(courier::Input::Called(id, result)),
            Input::ChunkRead(chunk, bytes) => self.pass(courier::Input::ChunkRead(chunk, bytes)),
            Input::ChunkPostponed(chunk) => self.pass(courier::Input::ChunkPostponed(chunk)),
            Input::FileHashed(blob, sum) => self.pass(courier::Input::FileHashed(blob, sum)),
        }
    }

    /// The next thing for the host to do.
    pub fn poll(&mut self) -> Option<Output> {
        while !self.courier.is_committing() && self.finish_starting() {
            self.do_pending_work();
            if self.has_changes() {
                self.courier.ask_for_commit();
            }
            match self.poll_courier() {
                Some(courier::Output::Commit(batch)) => {
                    return Some(Output::Commit(self.begin_commit(batch)));
                }
                Some(courier::Output::Transmit { link, packet, message }) => {
                    if !(FULL && self.deposit_if_routed(link, &packet, message)) {
                        return Some(Output::Transmit { link, packet });
                    }
                }
                Some(courier::Output::Call(id)) => return Some(Output::Call(id)),
                Some(courier::Output::ReadChunk(chunk)) => return Some(Output::ReadChunk(chunk)),
                Some(courier::Output::HashFile(blob)) => return Some(Output::HashFile(blob)),
                Some(courier::Output::Notice(news)) => {
                    return Some(Output::Notice(Notice::Courier(news)));
                }
                None if !self.has_mail_to_answer() => {
                    return self.state.after_commit.pop_front();
                }
                None => self.answer_for_mail(),
            }
        }
        None
    }

    /// When to send an [`Input::Tick`] if nothing else has happened.
    pub fn next_deadline(&self) -> Option<Timestamp> {
        let own = self.timers.next().map(|at| self.courier.host_time(at));
        own.into_iter().chain(self.courier.next_deadline()).min()
    }

    /// What it holds, and what it has dropped.
    pub fn stats(&self) -> Stats {
        Stats {
            courier: self.courier.stats(),
            carrying: self.state.cargo.used(),
            key_packages: self.state.keyring.count(),
            sealed: self.sealed,
            refused: self.refused,
        }
    }

    /// As [the courier's](Courier::audit), for tests.
    pub fn audit(&self) -> Result<(), &'static str> {
        self.courier.audit()
    }

    fn do_pending_work(&mut self) {
        while let Some(timer) = self.timers.take_due(self.courier.steady_time()) {
            match timer {
                Timer::Tidy => self.tidy(),
                Timer::Seek(peer) => self.stop_seeking(peer),
                Timer::Seal(peer) => drop(self.state.to_tend.insert(peer)),
                Timer::Greet(link) => self.greet(link),
                _ if !FULL => {}
                Timer::Refetch(link) => self.refetch(link),
                Timer::Restock(link) => self.restock(link),
                Timer::Route(link, peer) => self.on_route_timer(link, peer),
                Timer::Offers(link) => self.on_offers_lost(link),
            }
        }
        self.state.to_tend.extend(self.state.paced.drain(..));
        // A conversation has the first claim on a key package, since a group's Welcome goes by one.
        loop {
            if let Some(peer) = self.state.to_tend.pop_first() {
                self.open_routes(peer);
                self.seal_for(peer);
            } else if !(FULL && self.tend_next_group()) {
                break;
            }
        }
        if FULL && mem::take(&mut self.state.to_offer) {
            self.offer_cargo();
        }
    }

    fn tidy(&mut self) {
        let (now, State { peers, keyring, changed, .. }) = (self.time(), &mut self.state);
        keyring.sweep(now);
        for (&id, peer) in peers {
            changed.extend(peer.forget_old_keys(&self.config, now).then_some(Record::Peer(id)));
        }
        if FULL {
            self.tidy_groups();
            self.drop_expired_cargo();
            self.links.refetch_pause /= 4;
        }
        self.set_timer(Timer::Tidy, TIDY_EVERY);
    }

    fn poll_courier(&mut self) -> Option<courier::Output> {
        let (now, pause) = (self.courier.steady_time(), self.config.delivery.ack_timeout);
        let peers = &mut self.state.peers;
        // A link's peer is always loaded. If it were not, nothing would go out.
        self.courier.poll_wrapped(&mut |leaving| {
            peers.get_mut(&leaving.peer).map_or_else(Vec::new, |it| it.wrap(&leaving, now, pause))
        })
    }

    pub(crate) fn tell_time(&mut self, now: Timestamp) {
        self.now = now;
        self.pass(courier::Input::Tick);
    }

    fn pass(&mut self, input: courier::Input) {
        self.courier.handle(self.now, input);
    }

    pub(crate) fn time(&self) -> Time {
        self.date.unwrap_or(Time(self.now.0 / 1_000))
    }

    /// Never for no time at all, so that time moves between two firings.
    fn set_timer(&mut self, timer: Timer, wait: Duration) {
        let at = self.courier.steady_time().after(wait.max(Duration::from_millis(1)));
        self.timers.set(timer, Some(at));
    }

    pub(crate) fn notify(&mut self, notice: Notice) {
        self.state.after_commit.push_back(Output::Notice(notice));
    }

    pub(crate) fn refuse(&mut self, peer: Address, why: Refusal) {
        self.refused += 1;
        self.notify(Notice::Refused { peer, why });
    }
}
