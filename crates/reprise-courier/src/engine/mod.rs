//! The engine's one way in and one way out. Each other file here is one thing that it does.

mod accept;
mod calls;
mod custody;
mod deliver;
mod io;
mod load;
mod media;
mod persist;
mod receive;
mod replies;
mod retry;
mod sealing;
mod send;
mod settle;
mod transmit;

use alloc::{collections::VecDeque, vec::Vec};

pub use calls::CallResult;
pub(crate) use calls::Pause;
pub use io::{ChunkRequest, Deferral, Input, LoadError, Notice, Output, Stats};
pub use receive::Unkept;
pub use sealing::{Leaving, Opening};

use crate::{
    CALLS, Config, FULL, LINKS, MessageId, PeerId, Reservation, Timestamp,
    clock::{Clock, Instant},
    collections::{Map, Set},
    id::Class,
    inbox::Inbox,
    links::Links,
    outbox::Outbox,
    store::Journal,
    wire::MAX_FRAME_BYTES,
};

/// The delivery engine.
///
/// A host [restores](crate::store::Store::restore) it, then goes round a loop: tell it what
/// happened with [`handle`](Self::handle) or one of the app's calls, do what [`poll`](Self::poll)
/// asks until it has nothing more, and sleep until [`next_deadline`](Self::next_deadline). A call
/// has taken effect once the next commit has; the more calls share one, the cheaper each is.
#[derive(Debug)]
pub struct Courier {
    config: Config,
    rng: fastrand::Rng,
    clock: Clock,
    links: Links,
    lines: Map<PeerId, calls::Line>,
    state: State,
    reservations: Reservations,
    /// As they were when nothing was uncommitted, to go back to if a commit fails.
    committed_reservations: Reservations,
    /// The one count that orders sends, events and arrivals.
    next_serial: u64,
    /// After a failed commit nothing new is accepted until then, so that the writes which free
    /// space do not share the fate of those which need it.
    cramped_until: Instant,
    timers_due: bool,
    malformed: u64,
    turned_away: u64,
    corrupt: u64,
}

/// The bytes that each one holds.
type Reservations = Map<Reservation, u64>;

/// All that follows from the store, and is thrown away when a commit fails.
#[derive(Debug, Default)]
struct State {
    loaded: Set<PeerId>,
    outbox: Outbox,
    inbox: Inbox,
    journal: Journal,
    stored_clock: Clock,
    /// Events and arrivals with a lower serial are on disk, and the app may see them.
    visible_below: u64,
    /// What `visible_below` and `committed_reservations` become when the commit under way is done.
    committing: Option<(u64, Reservations)>,
    /// Reservations that were used since the last commit, and by what. It outlasts a failure.
    spent: Vec<(Reservation, MessageId)>,
    /// Peers that may have a message due and room for it.
    to_dispatch: Set<PeerId>,
    /// Peers that were told that an inbox is full.
    pushed_back: [Set<PeerId>; 2],
    after_commit: VecDeque<Output>,
}

impl Courier {
    /// A courier with nothing loaded. `seed` must differ from one start to the next: it draws the
    /// epochs by which a peer tells a fresh store from the one before.
    pub fn new(config: Config, seed: u64) -> Self {
        Self {
            config,
            rng: fastrand::Rng::with_seed(seed),
            clock: Clock::default(),
            links: Links::default(),
            lines: Map::new(),
            state: State::default(),
            reservations: Reservations::new(),
            committed_reservations: Reservations::new(),
            next_serial: 0,
            cramped_until: Instant::default(),
            timers_due: false,
            malformed: 0,
            turned_away: 0,
            corrupt: 0,
        }
    }

    /// Tells the engine the time, and something that happened.
    pub fn handle(&mut self, now: Timestamp, input: Input) {
        self.tell_time(now);
        match input {
            Input::Tick => {}
            Input::Committed => self.on_committed(),
            Input::CommitFailed => self.on_commit_failed(),
            Input::LineUp(_) | Input::LineDown(_) | Input::Called(..) if !CALLS => {}
            Input::LineUp(peer) => self.on_line(peer, true),
            Input::LineDown(peer) => self.on_line(peer, false),
            Input::Called(id, result) => self.on_called(id, result),
            _ if !LINKS => {}
            Input::LinkUp(link, info) => self.on_link_up(link, info, None),
            Input::LinkCosts(link, cost) => self.on_link_costs(link, cost),
            Input::LinkDown(link) => self.on_link_down(link),
            Input::LinkFull(link) => self.set_link_full(link, true),
            Input::LinkReady(link) => self.set_link_full(link, false),
            Input::Packet(link, packet) => {
                self.malformed += u64::from(self.on_packet(link, packet).is_err());
            }
            _ if !FULL => {}
            Input::HolderUp(link, info, holder) => self.on_link_up(link, info, Some(holder)),
            Input::Holding(link, id) => self.on_holding(link, id),
            Input::Held(link, id) => self.on_held(link, id),
            Input::NotHeld(link, id) => self.on_not_held(link, id),
            Input::ChunkRead(request, bytes) => self.on_chunk_read(request, bytes),
            Input::ChunkPostponed(request) => self.offer_chunk(request, None),
            Input::FileHashed(blob, sha256) => self.on_file_hashed(blob, sha256),
        }
    }

    /// The next thing for the host to do.
    pub fn poll(&mut self) -> Option<Output> {
        self.poll_wrapped(&mut |leaving| leaving.frame)
    }

    /// [`poll`](Self::poll), with what `wrap` makes of each frame sent in its place.
    pub fn poll_wrapped(&mut self, wrap: &mut dyn FnMut(Leaving) -> Vec<u8>) -> Option<Output> {
        if self.state.committing.is_some() {
            return None;
        }
        if core::mem::take(&mut self.timers_due) {
            self.fire_timers();
        }
        if LINKS {
            self.dispatch();
        }
        self.prepare_call();
        let commit = self.begin_commit().map(Output::Commit);
        let news = commit.or_else(|| self.state.after_commit.pop_front());
        news.or_else(|| self.call()).or_else(|| LINKS.then(|| self.transmit(wrap))?)
    }

    /// When to send an [`Input::Tick`] if nothing else has happened.
    pub fn next_deadline(&self) -> Option<Timestamp> {
        let (first, _) = self.state.outbox.first_deadline()?;
        Some(self.clock.host_time(self.next_call_at().map_or(first, |call| call.min(first))))
    }

    /// The time that it goes by, which follows the host's and never goes back.
    pub fn steady_time(&self) -> Timestamp {
        self.clock.now().into()
    }

    /// What the host's clock will say at a [steady time](Self::steady_time).
    pub fn host_time(&self, steady: Timestamp) -> Timestamp {
        self.clock.host_time(steady.into())
    }

    /// What it holds, and what it has dropped.
    pub fn stats(&self) -> Stats {
        let State { outbox, inbox, loaded, .. } = &self.state;
        Stats {
            outbox: outbox.index().used(Class::Messages) + self.reserved(Class::Messages),
            media_outbox: outbox.index().used(Class::Media),
            inbox: inbox.used(Class::Messages),
            media_inbox: inbox.used(Class::Media),
            scheduled: outbox.index().scheduled(),
            events: outbox.event_count(),
            loaded_peers: loaded.len(),
            malformed: self.malformed,
            turned_away: self.turned_away,
            corrupt: self.corrupt,
        }
    }

    /// Rebuilds every index from the records and names any that differs. It is slow, and for tests.
    pub fn audit(&self) -> Result<(), &'static str> {
        self.state.outbox.audit().and(self.state.inbox.audit())
    }

    fn tell_time(&mut self, now: Timestamp) {
        self.clock.tell(now);
        // Timers wait for `poll`, so that an ACK in the same round of inputs beats its timeout.
        self.timers_due = true;
    }

    fn max_payload_bytes(&self) -> usize {
        (self.config.max_message_bytes as usize).min(MAX_FRAME_BYTES / 2)
    }

    fn serial(&mut self) -> u64 {
        self.next_serial += 1;
        self.next_serial - 1
    }
}
