use std::{num::NonZeroU16, sync::Arc, time::Duration};

use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    task::JoinError,
    time::timeout,
};

use super::Quota;
use crate::{
    http::{Code, Problem},
    players::PlayerId,
    store::Backlog,
};

/// About what a slot clears within the wait when runs are a few minutes long.
const WAITING_PER_SLOT: u64 = 128;
/// A few runs that a device saved up, and a small part of the whole.
const WAITING_PER_PLAYER: u64 = 4;

/// The bound on replays at a time, with a short and fair queue in front of it.
#[derive(Clone)]
pub struct Slots {
    count: usize,
    free: Arc<Semaphore>,
    waiting: Quota,
    wait: Duration,
    backlog: Backlog,
}

/// The right to use one core.
pub struct Slot(OwnedSemaphorePermit);

impl Slots {
    pub(crate) fn new(count: NonZeroU16, wait: Duration, backlog: Backlog) -> Self {
        let waiting = Quota::new(WAITING_PER_SLOT * u64::from(count.get()), WAITING_PER_PLAYER);
        let count = count.get().into();
        Self { count, free: Arc::new(Semaphore::new(count)), waiting, wait, backlog }
    }

    /// A slot, if one is free and nobody is waiting for it.
    pub fn try_take(&self) -> Option<Slot> {
        self.free.clone().try_acquire_owned().ok().map(Slot)
    }

    pub(crate) async fn take(&self, player: PlayerId) -> Result<Slot, Problem> {
        if let Some(slot) = self.try_take() {
            return Ok(slot);
        }
        let mut place = self.waiting.lease(player);
        if !place.grow(1) {
            return Err(Code::Busy.because("the queue for replays, or your share of it, is full"));
        }
        let _will_write = self.backlog.join();
        match timeout(self.wait, self.free.clone().acquire_owned()).await {
            Ok(Ok(permit)) => Ok(Slot(permit)),
            _ => Err(Code::Busy.because("no replay slot came free in time")),
        }
    }

    /// How many are taken.
    pub fn in_use(&self) -> usize {
        self.count - self.free.available_permits()
    }

    /// How many runs are waiting for one.
    pub fn waiting(&self) -> u64 {
        self.waiting.used()
    }
}

impl Slot {
    /// Does `work` on a thread of its own, and fails if it panics. The thread holds the slot, so
    /// it is free exactly when the work has stopped, whatever becomes of the caller.
    pub async fn run<T: Send + 'static>(
        self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, JoinError> {
        tokio::task::spawn_blocking(move || {
            let _held = self.0;
            work()
        })
        .await
    }
}
