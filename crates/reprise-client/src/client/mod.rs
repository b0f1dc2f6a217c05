//! The handle that an app holds.

mod files;
mod groups;
mod leaves;
mod links;
mod read;
mod records;
mod send;

use std::{
    path::Path,
    sync::{Arc, atomic::AtomicBool},
    thread::JoinHandle,
    time::Duration,
};

use parking_lot::Mutex;

pub use read::Ready;

use crate::{
    Address, Config, Identity, Notice, Result, SafetyNumber, Stats, StoreKey, games,
    host::{Event, Host, Remote},
    link::Task,
    store::{ClientStore, InMemory, SqliteStore, owner},
};

/// An outbox and an inbox, and the threads that serve them.
///
/// Every call blocks, and any thread may make it. A clone is the same client; dropping the last
/// [closes](Self::close) it.
#[derive(Debug, Clone)]
pub struct Client(pub(crate) Arc<Shared>);

#[derive(Debug)]
pub(crate) struct Shared {
    address: Address,
    pub identity: Identity,
    pub config: Config,
    pub host: Remote,
    /// Whether a layer is open on it. There is one [`Sorter`](crate::host::Sorter), so one layer.
    pub has_layer: AtomicBool,
    host_thread: Mutex<Option<JoinHandle<()>>>,
    /// `None` once it is closed.
    tasks: Mutex<Option<Vec<Task>>>,
}

impl Client {
    /// Opens the store in `folder`, or makes one under `key`, and carries on with whatever is in it.
    pub fn open(folder: impl AsRef<Path>, key: &StoreKey, config: Config) -> Result<Self> {
        Self::with_store(SqliteStore::open(folder, key, config.quota)?, config)
    }

    /// A client that keeps nothing once it is closed.
    pub fn in_memory(config: Config) -> Result<Self> {
        Self::with_store(InMemory::default(), config)
    }

    /// A client on any store.
    pub fn with_store(mut store: impl ClientStore + 'static, config: Config) -> Result<Self> {
        let identity = owner::identity(&mut store, config.identity.as_ref())?;
        let address = identity.address();
        let sorter = games::stored_sorter(&mut store)?;
        let (host, thread) = Host::start(Box::new(store), identity.clone(), &config)?;
        host.ask(|host| host.sorter = sorter);
        let (host_thread, tasks) = (Mutex::new(Some(thread)), Mutex::new(Some(Vec::new())));
        let has_layer = AtomicBool::new(false);
        Ok(Self(Arc::new(Shared {
            address,
            identity,
            config,
            host,
            has_layer,
            host_thread,
            tasks,
        })))
    }

    /// What others write to.
    pub fn address(&self) -> Address {
        self.0.address
    }

    /// What two people compare, by voice or side by side, to be sure of each other's address.
    pub fn safety_number(&self, other: Address) -> SafetyNumber {
        SafetyNumber::of(self.0.address, other)
    }

    /// What it holds, and what it has dropped.
    pub fn stats(&self) -> Result<Stats> {
        self.0.host.look(|host| Ok(host.node.stats()))
    }

    /// Takes the next notice, waiting up to `timeout` for one. An app need never call it.
    pub fn notice(&self, timeout: Duration) -> Result<Option<Notice>> {
        self.0.host.notices.take(timeout)
    }

    /// Stops every thread and frees the store, for all clones. Calls that are waiting, and any made
    /// later, fail with [`Error::Closed`](crate::Error::Closed). What is queued stays queued.
    pub fn close(&self) {
        self.0.close();
    }

    /// Answers once the change is on disk.
    fn change<T: Send + 'static>(
        &self,
        change: impl FnOnce(&mut Host) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.0.host.call(|host, reply| host.change(change, reply))
    }
}

impl Shared {
    fn close(&self) {
        self.host.tell(Event::Stop);
        // The lock is held through the join, so that a second caller too finds the store free.
        if let Some(thread) = self.host_thread.lock().take() {
            thread.join().ok();
        }
        let tasks = self.tasks.lock().take().unwrap_or_default();
        tasks.iter().for_each(Task::ask_to_stop);
        tasks.iter().for_each(Task::stop);
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.close();
    }
}
