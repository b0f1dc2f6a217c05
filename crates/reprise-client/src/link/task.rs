//! Threads that keep links up, and how they are stopped in the middle of a wait.

use std::{
    collections::BTreeMap,
    fmt, io, mem,
    sync::Arc,
    thread::{self, JoinHandle, ThreadId},
    time::{Duration, Instant},
};

use parking_lot::{Condvar, Mutex};

use crate::{Result, host};

/// A peer that is only restarting is back about this soon.
const FIRST_BACKOFF: Duration = Duration::from_millis(50);
/// A link that lasted this long was no failure to connect, and the backoff starts over.
const STEADY: Duration = Duration::from_secs(5);

/// Something that keeps a link up until it is stopped or its client is closed. Dropping this handle
/// does neither.
#[derive(Debug, Clone)]
pub struct Task {
    stop: Arc<Stop>,
    thread_id: ThreadId,
    thread: Arc<Mutex<Option<JoinHandle<()>>>>,
}

impl Task {
    pub(crate) fn start(name: &str, work: impl FnOnce(&Stop) + Send + 'static) -> Result<Self> {
        let stop = Arc::new(Stop::default());
        let signal = stop.clone();
        let thread = host::spawn(name, move || work(&signal))?;
        Ok(Self { stop, thread_id: thread.thread().id(), thread: Arc::new(Some(thread).into()) })
    }

    /// Takes its links down, and waits for its threads to end.
    pub fn stop(&self) {
        self.ask_to_stop();
        // An app's `exchange` may be what closes the client.
        if thread::current().id() != self.thread_id
            && let Some(thread) = self.thread.lock().take()
        {
            thread.join().ok();
        }
    }

    pub(crate) fn ask_to_stop(&self) {
        self.stop.raise();
    }

    pub(crate) fn is_running(&self) -> bool {
        self.thread.try_lock().is_none_or(|thread| thread.is_some())
    }
}

#[derive(Default)]
pub(crate) struct Stop {
    state: Mutex<State>,
    raised: Condvar,
}

#[derive(Default)]
struct State {
    raised: bool,
    interrupts: BTreeMap<u64, Box<dyn FnOnce() + Send>>,
    next_interrupt: u64,
}

/// While it lives, a stop runs its interrupt.
#[must_use]
pub(crate) struct Armed<'a>(&'a Stop, u64);

impl Stop {
    pub fn is_raised(&self) -> bool {
        self.state.lock().raised
    }

    pub fn sleep(&self, time: Duration) {
        self.raised.wait_while_for(&mut self.state.lock(), |state| !state.raised, time);
    }

    /// Runs `interrupt` at the stop, or now if that has been.
    pub fn arm(&self, interrupt: impl FnOnce() + Send + 'static) -> Armed<'_> {
        let mut state = self.state.lock();
        let number = state.next_interrupt;
        state.next_interrupt += 1;
        if state.raised {
            drop(state);
            interrupt();
        } else {
            state.interrupts.insert(number, Box::new(interrupt));
        }
        Armed(self, number)
    }

    /// Runs `session` again and again until the stop, waiting longer after each that ends quickly.
    pub fn keep_trying(
        &self,
        max_backoff: Duration,
        mut session: impl FnMut() -> io::Result<()>,
        failed: impl Fn(io::Error),
    ) {
        let mut backoff = Duration::ZERO;
        while !self.is_raised() {
            let began = Instant::now();
            if let Err(error) = session()
                && !self.is_raised()
            {
                failed(error);
            }
            let doubled = if began.elapsed() < STEADY { backoff * 2 } else { Duration::ZERO };
            backoff = doubled.min(max_backoff).max(FIRST_BACKOFF);
            self.sleep(backoff.mul_f64(0.5 + fastrand::f64() / 2.0));
        }
    }

    fn raise(&self) {
        let mut state = self.state.lock();
        state.raised = true;
        let interrupts = mem::take(&mut state.interrupts);
        drop(state);
        self.raised.notify_all();
        interrupts.into_values().for_each(|interrupt| interrupt());
    }
}

impl Drop for Armed<'_> {
    fn drop(&mut self) {
        self.0.state.lock().interrupts.remove(&self.1);
    }
}

impl fmt::Debug for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Stop").field(&self.is_raised()).finish()
    }
}
