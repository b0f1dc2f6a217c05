//! What the clients, the faults and the checks share.

use std::{
    net::SocketAddr,
    sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use parking_lot::Mutex;

/// Whatever takes longer has hung.
pub const LONGEST_WAIT: Duration = Duration::from_secs(120);
const POLL: Duration = Duration::from_millis(20);

/// Every wait then fails, so that all is taken down in order.
pub static ABANDONED: AtomicBool = AtomicBool::new(false);

#[derive(Default)]
pub struct Scene {
    /// As a load balancer knows them. A node has none from when it is ended until it is back.
    addresses: Vec<Mutex<Option<SocketAddr>>>,
    pub acknowledged: Counter,
    pub retries: Counter,
    /// The times that a client was told that the database had failed.
    pub store_failures: Counter,
    /// Answers that no fault excuses.
    pub wrong_answers: Counter,
    is_ending: AtomicBool,
}

#[derive(Default)]
pub struct Counter(AtomicU64);

impl Counter {
    pub fn add(&self, count: u64) {
        self.0.fetch_add(count, Relaxed);
    }

    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

impl Scene {
    pub fn with_nodes(count: usize) -> Self {
        Self { addresses: (0..count).map(|_| Mutex::default()).collect(), ..Self::default() }
    }

    pub fn nodes(&self) -> usize {
        self.addresses.len()
    }

    pub fn address(&self, node: usize) -> Option<SocketAddr> {
        *self.addresses[node].lock()
    }

    pub fn set_address(&self, node: usize, address: Option<SocketAddr>) {
        *self.addresses[node].lock() = address;
    }

    /// Clients see through what they have begun, and begin nothing more.
    pub fn end(&self) {
        self.is_ending.store(true, Relaxed);
    }

    pub fn goes_on(&self) -> bool {
        !self.is_ending.load(Relaxed)
    }

    pub fn note_wrong_answer(&self, what: &str) {
        self.wrong_answers.add(1);
        if self.wrong_answers.get() <= 20 {
            eprintln!("a wrong answer: {what:.400}");
        }
    }

    /// Waits until clients have had `more` operations acknowledged.
    pub fn await_progress(&self, more: u64) -> Result<()> {
        for next in (self.acknowledged.get() + 1..).take(more as usize) {
            until("clients get on", || Ok(self.acknowledged.get() >= next))?;
        }
        Ok(())
    }
}

pub fn until(what: &str, mut has_happened: impl FnMut() -> Result<bool>) -> Result<()> {
    let start = Instant::now();
    while !has_happened()? {
        ensure!(start.elapsed() < LONGEST_WAIT, "gave up waiting until {what}");
        pause(POLL)?;
    }
    Ok(())
}

pub fn pause(time: Duration) -> Result<()> {
    thread::sleep(time);
    ensure!(!ABANDONED.load(Relaxed), "interrupted");
    Ok(())
}
