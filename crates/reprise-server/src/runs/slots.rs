//! The bound on replays at a time, with a short and fair queue in front of it.
//!
//! A thread that finishes one piece of work takes the next from the queue itself. Handing the slot
//! on through the async runtime would leave it idle just when the runtime is busiest.

use std::{
    collections::BTreeMap,
    num::NonZeroU16,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{sync::oneshot, task::spawn_blocking, time::timeout};

use crate::{
    http::{Code, Problem},
    players::PlayerId,
    quota::{Lease, Quota},
};

/// About what a slot clears within the wait when runs are a few minutes long.
const WAITING_PER_SLOT: u64 = 128;
/// A few runs that a device saved up, and a small part of the whole.
const WAITING_PER_PLAYER: u64 = 4;

/// Does some work, and returns what tells its caller.
type Job = Box<dyn FnOnce() -> Reply + Send>;
type Reply = Box<dyn FnOnce()>;

/// The replay slots of a server.
#[derive(Clone)]
pub(crate) struct Slots {
    count: usize,
    wait: Duration,
    places: Quota<PlayerId>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    in_use: usize,
    /// By order of arrival. Empty unless every slot is in use.
    queue: BTreeMap<u64, (Job, Lease<PlayerId>)>,
    arrivals: u64,
}

/// The right to use one core. Dropping it passes it on.
pub(crate) struct Slot(Option<Arc<Mutex<State>>>);

pub(super) fn worker_died() -> Problem {
    Code::WorkerFailed.because("the worker died")
}

impl Slots {
    pub fn new(count: NonZeroU16, wait: Duration) -> Self {
        let places = Quota::new(WAITING_PER_SLOT * u64::from(count.get()), WAITING_PER_PLAYER);
        Self { count: count.get().into(), wait, places, state: Arc::default() }
    }

    /// A slot, if one is free.
    pub fn try_take(&self) -> Option<Slot> {
        self.take_from(&mut self.state.lock())
    }

    /// How many are taken.
    pub fn in_use(&self) -> usize {
        self.state.lock().in_use
    }

    /// How many runs are waiting, for a slot or for their ticket's turn.
    pub fn waiting(&self) -> u64 {
        self.places.used()
    }

    pub fn has_backlog(&self) -> bool {
        !self.state.lock().queue.is_empty()
    }

    /// A place among the waiting, until it is dropped.
    pub fn place(&self, player: PlayerId) -> Result<Lease<PlayerId>, Problem> {
        let mut place = self.places.lease(player);
        let full = || Code::Busy.because("the queue for replays, or your share of it, is full");
        place.grow(1).then_some(place).ok_or_else(full)
    }

    /// Does a player's work in the next free slot. Fails at once if there is no place to wait, and
    /// later if the wait is too long.
    pub fn run<T: Send + 'static>(
        &self,
        player: PlayerId,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<impl Future<Output = Result<T, Problem>> + 'static, Problem> {
        let (job, mut done) = job(work);
        let queued = self.start_or_queue(player, job)?;
        let (wait, state) = (self.wait, self.state.clone());
        Ok(async move {
            let result = match (timeout(wait, &mut done).await, queued) {
                (Ok(result), _) => result,
                (Err(_), Some(arrival)) if state.lock().queue.remove(&arrival).is_some() => {
                    return Err(Code::Busy.because("no replay slot came free in time"));
                }
                (Err(_), _) => done.await,
            };
            result.map_err(|_| worker_died())
        })
    }

    /// Returns the job's number in the queue, if it has to wait.
    fn start_or_queue(&self, player: PlayerId, job: Job) -> Result<Option<u64>, Problem> {
        let mut state = self.state.lock();
        if let Some(slot) = self.take_from(&mut state) {
            drop(state);
            slot.start(job);
            return Ok(None);
        }
        let place = self.place(player)?;
        state.arrivals += 1;
        let arrival = state.arrivals;
        state.queue.insert(arrival, (job, place));
        Ok(Some(arrival))
    }

    fn take_from(&self, state: &mut State) -> Option<Slot> {
        (state.in_use < self.count).then(|| {
            state.in_use += 1;
            Slot(Some(self.state.clone()))
        })
    }
}

impl Slot {
    /// The thread holds the slot, so it is passed on exactly when the work has stopped, whatever
    /// becomes of the caller.
    fn start(mut self, first: Job) {
        let Some(state) = self.0.take() else { return };
        spawn_blocking(move || {
            let mut next = Some(first);
            while let Some(job) = next {
                let reply = job();
                next = state.lock().next_or_release();
                reply();
            }
        });
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let next = self.0.as_ref().and_then(|state| state.lock().next_or_release());
        if let Some(job) = next {
            Self(self.0.take()).start(job);
        }
    }
}

impl State {
    fn next_or_release(&mut self) -> Option<Job> {
        let next = self.queue.pop_first().map(|(_, (job, _))| job);
        self.in_use -= usize::from(next.is_none());
        next
    }
}

/// The receiver fails if the work panics.
fn job<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> (Job, oneshot::Receiver<T>) {
    let (reply, done) = oneshot::channel();
    let job: Job = Box::new(|| {
        let result = catch_unwind(AssertUnwindSafe(work));
        Box::new(|| drop(result.map(|value| reply.send(value))))
    });
    (job, done)
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    const ADA: PlayerId = PlayerId(1);
    /// It turns a hang into a failure.
    const BOUND: Duration = Duration::from_secs(60);

    #[tokio::test]
    async fn a_cancelled_callers_slot_comes_back_when_its_worker_stops_and_no_sooner() {
        let slots = Slots::new(NonZeroU16::MIN, BOUND);
        let (finish, may_finish) = mpsc::channel::<()>();
        let caller = slots.run(ADA, move || may_finish.recv()).expect("a free slot");
        assert!(timeout(Duration::ZERO, caller).await.is_err());
        let next = slots.run(ADA, || 7).expect("a place");
        assert_eq!((slots.in_use(), slots.waiting()), (1, 1));

        drop(finish);
        assert_eq!(next.await.ok(), Some(7));
        assert_eq!((slots.in_use(), slots.waiting()), (0, 0));
    }

    #[tokio::test]
    async fn a_panic_is_worker_failed_and_its_slot_goes_to_the_next_in_line() {
        let slots = Slots::new(NonZeroU16::MIN, BOUND);
        let held = slots.try_take();
        let doomed = slots.run(ADA, || -> u8 { panic!("a bug") }).expect("a place");
        let next = slots.run(ADA, || 7).expect("a place");
        drop(held);

        let code = doomed.await.expect_err("it panicked").code;
        assert_eq!((code.status().as_u16(), code), (503, Code::WorkerFailed));
        assert_eq!(next.await.ok(), Some(7));
        assert_eq!((slots.in_use(), slots.waiting()), (0, 0));
    }
}
