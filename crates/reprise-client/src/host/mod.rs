//! The thread that owns the node and the store.
//!
//! It works in rounds: take the calls and packets that are waiting, commit once for all of them,
//! answer the callers, transmit. The busier it is, the more each commit carries.

mod calls;
mod exchanges;
mod hasher;
mod leaves;
mod lines;
mod links;
mod readers;
mod records;
mod recovery;
mod scrubbing;

use std::{
    iter, mem,
    sync::{
        Arc,
        mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use chacha20::ChaCha20Rng;
use reprise_courier::{BlobId, LinkId};
use reprise_node::{Input, Node, Output};
use reprise_seal::rand_core::SeedableRng;

pub(crate) use leaves::MAX_LEAVES;
pub(crate) use readers::{Sorter, Tray, Wanted};

use crate::{
    Clock, Config, Error, Identity, Notice, Result, StoreError, Timestamp,
    link::Packet,
    notice::Notices,
    random,
    store::{Batch, ClientStore},
    telemetry::Reporter,
};

/// Bounds how long the first caller of a round waits for its commit.
const MAX_EVENTS_PER_ROUND: usize = 256;
/// Half a default window, so that a sender seals the next messages while the rest are opened here.
const MAX_PACKETS_PER_ROUND: usize = 64;
/// A round ends between two events.
pub(crate) const MAX_PACKETS_PER_EVENT: usize = 16;
/// Bounds what a round's packets add to memory before they are on disk.
const MAX_PACKET_BYTES_PER_ROUND: usize = 4 << 20;
/// An idle peer costs a few hundred bytes, and loading it again costs one query.
const MANY_PEERS: usize = 1_024;

/// The queue of these needs no bound of its own: a caller waits for its answer, and a link for its
/// packets to be taken.
pub(crate) enum Event {
    Call(Job),
    Packets(LinkId, Vec<Packet>),
    LinkReady(LinkId),
    LinkDown(LinkId),
    Hashed(BlobId, Option<[u8; 32]>),
    Stop,
}

type Job = Box<dyn FnOnce(&mut Host) + Send>;

/// The way to the host. It does not keep the client open.
#[derive(Debug, Clone)]
pub(crate) struct Remote {
    events: Sender<Event>,
    pub notices: Arc<Notices>,
}

/// Where a call's answer goes. Dropping it says that the client is closed.
pub(crate) struct Reply<T>(SyncSender<Result<T>>);

impl<T> Reply<T> {
    pub fn send(self, answer: Result<T>) {
        self.0.send(answer).ok();
    }
}

impl Remote {
    pub fn tell(&self, event: Event) {
        self.events.send(event).ok();
    }

    /// Does not wait for `job` to be done.
    pub fn ask(&self, job: impl FnOnce(&mut Host) + Send + 'static) {
        self.tell(Event::Call(Box::new(job)));
    }

    pub fn call<T: Send + 'static>(
        &self,
        call: impl FnOnce(&mut Host, Reply<T>) + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = mpsc::sync_channel(1);
        self.ask(|host| call(host, Reply(reply)));
        answer.recv().unwrap_or(Err(Error::Closed))
    }

    /// Reads what is on disk: `look` runs at the end of a round.
    pub fn look<T: Send + 'static>(
        &self,
        look: impl FnOnce(&mut Host) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.call(|host, reply| host.look(look, reply))
    }

    /// All that `change` does goes in one commit, and it answers after that. An error undoes
    /// nothing, so what can fail comes first.
    pub fn transact<T: Send + 'static>(
        &self,
        change: impl FnOnce(&mut Host) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.call(|host, reply| host.apart_if_cramped(|host| host.change(change, reply)))
    }
}

pub(crate) struct Host {
    pub node: Node,
    pub store: Box<dyn ClientStore>,
    pub leaves: leaves::Leaves,
    pub sorter: Option<Box<dyn Sorter>>,
    clock: Clock,
    remote: Remote,
    links: links::Links,
    lines: lines::Lines,
    staged: records::Staged,
    exchanges: exchanges::Exchanges,
    hasher: hasher::Hasher,
    health: recovery::Health,
    awaiting_commit: Vec<calls::AfterCommit>,
    awaiting_round: Vec<Job>,
    readers: Vec<readers::Reader>,
    reporter: Option<Reporter>,
    unload_above: usize,
    unscrubbed_since: Option<Timestamp>,
}

impl Host {
    pub fn start(
        mut store: Box<dyn ClientStore>,
        identity: Identity,
        config: &Config,
    ) -> Result<(Remote, JoinHandle<()>)> {
        let rng = ChaCha20Rng::from_seed(random::bytes()?);
        let mut node = Node::new(config.for_node(), identity, rng);
        store.restore(&mut node)?;
        let reporter =
            config.telemetry.clone().map(|to| Reporter::new(to, &node, config.clock.now()));
        let reporter = reporter.transpose()?;
        let (sender, events) = mpsc::channel();
        let notices = Arc::new(Notices::new(config.telemetry.clone()));
        let remote = Remote { events: sender, notices };
        let mut host = Self {
            node,
            store,
            leaves: leaves::Leaves::default(),
            sorter: None,
            clock: config.clock.clone(),
            remote: remote.clone(),
            links: links::Links::default(),
            lines: lines::Lines::default(),
            staged: records::Staged::default(),
            exchanges: exchanges::Exchanges::new(config.delivery.ack_timeout),
            hasher: hasher::Hasher::start(remote.clone())?,
            health: recovery::Health::default(),
            awaiting_commit: Vec::new(),
            awaiting_round: Vec::new(),
            readers: Vec::new(),
            reporter,
            unload_above: MANY_PEERS,
            // An owner that was killed may have left something.
            unscrubbed_since: Some(config.clock.now()),
        };
        host.restore_leaves()?;
        Ok((remote, spawn("reprise-host", move || host.run(&events))?))
    }

    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }

    fn run(mut self, events: &Receiver<Event>) {
        let mut first = None;
        loop {
            self.begin_round();
            let stopping = self.take(first.into_iter().chain(events.try_iter()));
            self.end_round();
            if stopping {
                return;
            }
            first = match events.recv_timeout(self.time_to_sleep()) {
                Ok(event) => Some(event),
                Err(RecvTimeoutError::Timeout) => None,
                Err(RecvTimeoutError::Disconnected) => return,
            };
        }
    }

    fn begin_round(&mut self) {
        self.recover();
        self.scrub_if_due();
        self.end_idle_exchanges();
        self.end_stale_connections();
        self.handle(Input::Tick);
    }

    /// Returns whether it was told to stop.
    fn take(&mut self, events: impl Iterator<Item = Event>) -> bool {
        let (mut packet_count, mut packet_bytes) = (0, 0);
        for event in events.take(MAX_EVENTS_PER_ROUND) {
            match event {
                Event::Call(call) => call(self),
                Event::Packets(link, packets) => {
                    packet_count += packets.len();
                    packet_bytes += self.on_packets(link, &packets);
                }
                Event::LinkReady(link) => self.handle(Input::LinkReady(link)),
                Event::LinkDown(link) => self.detach(link),
                Event::Hashed(blob, sha256) => {
                    self.hasher.forget(blob);
                    self.handle(Input::FileHashed(blob, sha256));
                }
                Event::Stop => return true,
            }
            if packet_count >= MAX_PACKETS_PER_ROUND || packet_bytes >= MAX_PACKET_BYTES_PER_ROUND {
                break;
            }
        }
        false
    }

    fn end_round(&mut self) {
        self.flush();
        mem::take(&mut self.awaiting_round).into_iter().for_each(|job| job(self));
        self.serve_readers();
        if self.node.stats().courier.loaded_peers > self.unload_above {
            self.node.unload_idle_peers();
            self.unload_above = MANY_PEERS.max(2 * self.node.stats().courier.loaded_peers);
        }
    }

    /// Does all that the engine asks.
    fn flush(&mut self) {
        if let Err(error) = self.health.readable().and_then(|()| self.perform_outputs()) {
            self.on_store_failed(error);
        }
        self.tend_leaves();
        self.links.on_outputs_drained();
    }

    fn perform_outputs(&mut self) -> Result<(), StoreError> {
        loop {
            let output = self.node.poll();
            // The engine asks for nothing else while anything is uncommitted.
            // A call must be reported whatever fails, so it is placed first.
            if !matches!(output, Some(Output::Commit(_) | Output::Call(_))) {
                self.commit_own_records()?;
                self.answer_callers(None);
            }
            match output {
                Some(Output::Commit(batch)) => {
                    if let Some(reporter) = &mut self.reporter {
                        reporter.follow_if_on(self.clock.now(), &self.node);
                    }
                    self.commit(batch)?;
                    self.handle(Input::Committed);
                    self.answer_callers(None);
                    self.report_what_is_stored();
                }
                Some(Output::Transmit { link, packet }) => self.transmit(link, packet),
                Some(Output::ReadChunk(chunk)) => {
                    match self.store.read_blob(chunk.blob, chunk.offset, chunk.len) {
                        Ok(bytes) => self.handle(Input::ChunkRead(chunk, Some(&bytes))),
                        Err(StoreError::BlobMissing) => self.handle(Input::ChunkRead(chunk, None)),
                        Err(error) => {
                            self.remote.notices.post(Notice::StoreFailed(error));
                            self.handle(Input::ChunkPostponed(chunk));
                        }
                    }
                }
                Some(Output::Call(id)) => self.place_call(id),
                Some(Output::HashFile(blob)) => self.hasher.hash(blob, &mut *self.store),
                Some(Output::Load(peer)) => self.store.load_into(&mut self.node, peer)?,
                Some(Output::HangUp(link)) => self.detach(link),
                Some(Output::Notice(news)) => {
                    self.reporter.iter().for_each(|reporter| reporter.on_news(&news));
                    let notice = Notice::of(news, |link| self.links.neighbour(link));
                    notice.into_iter().for_each(|notice| self.remote.notices.post(notice));
                }
                None => return Ok(()),
            }
        }
    }

    /// For when the node has nothing to commit.
    fn commit_own_records(&mut self) -> Result<(), StoreError> {
        if self.staged.is_empty() { Ok(()) } else { self.commit(Batch::default()) }
    }

    fn commit(&mut self, batch: Batch) -> Result<(), StoreError> {
        self.store.commit(self.staged.move_into(batch))?;
        self.health.on_committed();
        self.scrub_soon();
        Ok(())
    }

    fn handle(&mut self, input: Input) {
        self.node.handle(self.clock.now(), input);
    }

    fn report_what_is_stored(&mut self) {
        if let Some(reporter) = &mut self.reporter {
            reporter.on_committed(self.clock.now(), &self.node);
        }
    }

    fn time_to_sleep(&self) -> Duration {
        let Timestamp(now) = self.now();
        let deadlines =
            [self.node.next_deadline(), self.exchanges.next_deadline(), self.scrub_deadline()];
        let waits = deadlines.map(|at| Some(Duration::from_millis(at?.0.saturating_sub(now))));
        let others = [self.first_reader_timeout(), self.health.retry_in(), self.leaves_wait()];
        iter::chain(waits, others).flatten().min().unwrap_or(Duration::MAX)
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.remote.notices.close();
    }
}

pub(crate) fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<JoinHandle<()>> {
    let thread = thread::Builder::new().name(name.into()).spawn(work);
    thread.map_err(|error| Error::io("start a thread", error))
}
