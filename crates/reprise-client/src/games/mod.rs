//! Playing on a Reprise server, with or without a network. `docs/offline.md` is the manual.
//!
//! A run is one message in the client's outbox. What else must outlast the process is in the
//! client's store, and changes in the same commit as the messages that it concerns.

mod account;
mod api;
mod attempts;
mod bell;
mod boards;
mod book;
mod catalog;
mod challenges;
mod checkpoints;
mod error;
#[cfg(feature = "replay")]
mod files;
mod leaves;
mod ledger;
mod logins;
mod meeting;
mod recording;
#[cfg(feature = "replay")]
mod referee;
mod replay;
mod runs;
mod sorting;
mod stocking;
mod submitting;
mod verdicts;
mod witness;

use std::{
    fmt,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    time::Duration,
};

use parking_lot::Mutex;

pub use account::Player;
pub use attempts::ChallengeStatus;
pub use boards::{Archive, ArchivedPeriod, BoardQuery, Entry, History, Page, PastRun, Period};
pub use catalog::{Board, ChallengeTerms, Game, Keep, Limits, Order, Rule, SortKey};
pub use challenges::{Challenge, Check};
pub use checkpoints::Checkpoint;
pub use error::{Error, Result};
pub use logins::{Login, Proof, SignedIn};
pub use recording::{Recording, Start};
pub use replay::Replay;
pub use reprise_game::tape::InputBits;
pub use reprise_protocol::{Accepted, Level, Placing, Standing, Stats};
pub use runs::{Progress, WaitingRun};
pub(crate) use sorting::stored_sorter;
pub use verdicts::{Ending, Verdict};

use crate::{
    Client, Identity,
    host::{Host, Remote},
    link::{Stop, Task},
    telemetry::Telemetry,
};
use bell::Bell;
use ledger::Ledger;

/// How the server is reached.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// How long a request may take while a player waits, and something stored could stand in.
    pub quick_timeout: Duration,
    /// How long any request may stall.
    pub timeout: Duration,
    /// Certificates in PEM, to trust in place of Mozilla's list.
    pub roots: Option<String>,
    /// Whether to fetch the server's key package each week, over a WebSocket, so that a run can be
    /// sealed for the first carrier that the device meets.
    pub prepare_for_carriers: bool,
}

impl Default for Options {
    fn default() -> Self {
        let (quick_timeout, timeout) = (Duration::from_secs(2), Duration::from_secs(30));
        Self { quick_timeout, timeout, roots: None, prepare_for_carriers: true }
    }
}

/// One player's games on one server.
///
/// Every call blocks, and any thread may make it. A clone is the same; it works in the background
/// until its client is closed, or the last clone and the last [`Recording`] are dropped.
#[derive(Clone)]
pub struct Games(Arc<Open>);

struct Open {
    client: Client,
    core: Arc<Core>,
    tasks: Vec<Task>,
    #[cfg(feature = "replay")]
    referee: Mutex<referee::Referee>,
}

/// What the background shares with the app's calls. It does not keep the client open.
struct Core {
    host: Remote,
    api: api::Api,
    identity: Identity,
    telemetry: Option<Telemetry>,
    account: account::Keeper,
    meetings: Option<meeting::Meetings>,
    /// The tickets of saved runs that nobody is playing, until they are in the outbox.
    orphans: Mutex<Vec<String>>,
    /// Whether the last request went unanswered.
    is_cut_off: AtomicBool,
    upkeep: Bell,
}

impl Games {
    /// Plays on the server at `url`, which is `http` or `https`. It needs no network. A run that
    /// was being played when the process ended is submitted as far as it was saved. A client
    /// that [carries](crate::Config::carry) also keeps a link to the server, for others' runs.
    pub fn open(client: &Client, url: &str) -> Result<Self> {
        Self::open_with(client, url, Options::default())
    }

    /// [`open`](Self::open), with other timeouts or authorities.
    pub fn open_with(client: &Client, url: &str, options: Options) -> Result<Self> {
        let (api, carries) = (api::Api::new(url, &options)?, client.0.config.carry.is_some());
        let meetings = (options.prepare_for_carriers && !carries)
            .then(|| meeting::Meetings::new(url, client.address(), &options));
        let core = Arc::new(Core {
            host: client.0.host.clone(),
            api,
            meetings: meetings.transpose()?,
            identity: client.0.identity.clone(),
            telemetry: client.0.config.telemetry.clone(),
            account: account::Keeper::default(),
            orphans: Mutex::default(),
            is_cut_off: AtomicBool::new(false),
            upkeep: Bell::default(),
        });
        if client.0.has_layer.swap(true, SeqCst) {
            return Err(Error::AlreadyOpen);
        }
        let mut open = Open {
            client: client.clone(),
            core: core.clone(),
            tasks: Vec::new(),
            #[cfg(feature = "replay")]
            referee: Mutex::default(),
        };
        core.resume()?;
        open.start("reprise-runs", Core::keep_submitting)?;
        open.start("reprise-tickets", Core::keep_stocked)?;
        open.start("reprise-letters", Core::keep_answering)?;
        if carries {
            open.tasks.push(client.use_server_with(url, options.for_link())?);
        }
        Ok(Self(Arc::new(open)))
    }

    /// Ends the backoffs, so that waiting runs go now. Call it when the system says so; without it
    /// they go at the next retry.
    pub fn network_is_back(&self) {
        self.0.core.try_again_now();
    }
}

impl Open {
    fn start(&mut self, name: &str, work: fn(&Core, &Stop)) -> Result<()> {
        let core = self.core.clone();
        self.tasks.push(self.client.start(name, move |_, stop| {
            let api = core.api.clone();
            let _armed = stop.arm(move || api.hang_up());
            work(&core, stop);
        })?);
        Ok(())
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        self.tasks.iter().for_each(Task::ask_to_stop);
        self.tasks.iter().for_each(Task::stop);
        self.client.0.has_layer.store(false, SeqCst);
    }
}

impl Core {
    fn resume(&self) -> Result<()> {
        let playing = self.host.transact(|host| {
            Ledger::begin(host)?;
            Ok(Ledger::read(host)?.playing)
        })?;
        self.host.look(sorting::install)?;
        self.load_account()?;
        *self.orphans.lock() = playing.into_iter().map(|ticket| ticket.id).collect();
        // With no room for them now, the upkeep tries again.
        self.submit_orphans().ok();
        Ok(())
    }

    fn try_again_now(&self) {
        self.host.ask(Host::end_line_backoffs);
        self.upkeep.ring();
    }

    /// Whichever request is the first to be answered tells the others that the network is back.
    fn ask<T>(&self, request: impl FnOnce(&api::Api) -> Result<T>) -> Result<T> {
        let answer = request(&self.api);
        let is_cut_off = matches!(answer, Err(Error::Unreachable(_)));
        if self.is_cut_off.swap(is_cut_off, SeqCst) && answer.is_ok() {
            self.try_again_now();
        }
        answer
    }
}

impl fmt::Debug for Games {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Games").field(&self.0.core.api.url()).finish()
    }
}
