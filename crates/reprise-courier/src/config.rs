//! Every bound and every wait that an app can choose.

use core::{
    num::{NonZeroU16, NonZeroU32},
    ops::{Add, Sub},
    time::Duration,
};

use crate::id::Class;

/// How a courier behaves. Two peers need not agree on any of it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Config {
    /// Messages that are not settled yet.
    pub outbox: Capacity,
    /// Files that are not settled yet.
    pub media_outbox: Capacity,
    /// What a send does when its outbox is full.
    pub when_full: WhenFull,
    /// Messages that the app has not confirmed yet. Past it, senders are told to wait.
    pub inbox: Capacity,
    /// Files that are arriving, or that the app has not confirmed yet.
    pub media_inbox: Capacity,
    /// The largest payload, sent or received.
    pub max_message_bytes: u32,
    /// Terminal events that the app has not confirmed yet. Past it, sends are refused.
    pub max_events: usize,
    /// When a sender hears that its message was delivered.
    pub acknowledge: Acknowledge,
    /// How long an attempt waits for its ACK.
    pub ack_timeout: Duration,
    /// The wait before the first retry. Each later one is twice as long, and each is scaled by a
    /// random 0.5 to 1.
    pub first_backoff: Duration,
    /// The longest wait between attempts.
    pub max_backoff: Duration,
    /// How many attempts may go unanswered on a link that stayed up.
    pub max_attempts: NonZeroU32,
    /// How long a message lives, unless it says otherwise.
    pub lifetime: Duration,
    /// How long a relay or carrier that holds a message is trusted with it at first. It is then
    /// handed over again, at ever longer intervals. A file waits sixty times as long.
    pub custody_patience: Duration,
    /// Messages in flight to one peer.
    pub window: NonZeroU32,
    /// The size of the pieces that a file is sent in.
    pub chunk_bytes: NonZeroU16,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            outbox: Capacity { count: 500, bytes: 16 << 20 },
            media_outbox: Capacity { count: 32, bytes: 4 << 30 },
            when_full: WhenFull::Evict,
            // Twenty senders can each empty a full outbox into it.
            inbox: Capacity { count: 10_000, bytes: 64 << 20 },
            media_inbox: Capacity { count: 64, bytes: 8 << 30 },
            max_message_bytes: 1 << 20,
            max_events: 10_000,
            acknowledge: Acknowledge::WhenStored,
            ack_timeout: Duration::from_secs(10),
            first_backoff: Duration::from_secs(1),
            max_backoff: Duration::from_secs(300),
            // About an hour of a link that is up and silent.
            max_attempts: const { NonZeroU32::new(24).unwrap() },
            lifetime: Duration::from_hours(7 * 24),
            custody_patience: Duration::from_secs(60),
            window: const { NonZeroU32::new(128).unwrap() },
            chunk_bytes: const { NonZeroU16::new(16 << 10).unwrap() },
        }
    }
}

impl Config {
    pub(crate) fn outbox_for(&self, class: Class) -> Capacity {
        [self.outbox, self.media_outbox][class as usize]
    }

    pub(crate) fn inbox_for(&self, class: Class) -> Capacity {
        [self.inbox, self.media_inbox][class as usize]
    }

    pub(crate) fn window_for(&self, class: Class) -> usize {
        /// So that a short file can pass a long one.
        const TRANSFERS_PER_PEER: usize = 2;
        [self.window.get() as usize, TRANSFERS_PER_PEER][class as usize]
    }

    /// The wait after `rests` earlier ones. It is never zero, so that time moves between attempts.
    pub(crate) fn backoff(&self, rests: u32, rng: &mut fastrand::Rng) -> Duration {
        let first = self.first_backoff.max(Duration::from_millis(1));
        let doubled = first.saturating_mul(2u32.saturating_pow(rests));
        let most = u64::try_from(doubled.min(self.max_backoff).as_millis()).unwrap_or(u64::MAX);
        Duration::from_millis(rng.u64(most.div_ceil(2)..=most).max(1))
    }
}

/// A number of messages and of their bytes: what a box may hold, or what it does.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Capacity {
    pub count: usize,
    pub bytes: u64,
}

impl Capacity {
    pub(crate) fn one(bytes: u64) -> Self {
        Self { count: 1, bytes }
    }

    /// Half of each, rounded down.
    pub fn half(self) -> Self {
        Self { count: self.count / 2, bytes: self.bytes / 2 }
    }

    /// Whether `used` is within it.
    pub fn holds(self, used: Self) -> bool {
        used.count <= self.count && used.bytes <= self.bytes
    }
}

impl Add for Capacity {
    type Output = Self;

    fn add(self, more: Self) -> Self {
        Self { count: self.count + more.count, bytes: self.bytes.saturating_add(more.bytes) }
    }
}

impl Sub for Capacity {
    type Output = Self;

    fn sub(self, less: Self) -> Self {
        Self { count: self.count - less.count, bytes: self.bytes.saturating_sub(less.bytes) }
    }
}

/// What a send does when its outbox is full.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WhenFull {
    /// The message that was least recently sent, or queued if it never was, fails to make room.
    Evict,
    /// The send fails.
    Refuse,
}

/// When a sender hears that its message was delivered.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Acknowledge {
    /// Once it is on disk here, and the app can read it.
    WhenStored,
    /// Once the app has answered or confirmed it. Until then the sender uses up no attempts.
    WhenAnswered,
}
