use core::time::Duration;

use reprise_courier::{Capacity, Timestamp, collections::Map};

/// Enough to keep a commit busy at the other end, and a few seconds of a poor uplink.
const WINDOW: Capacity = Capacity { count: 64, bytes: 256 << 10 };
/// The slowest link that is waited for: a byte each millisecond, which Bluetooth beats.
const WAIT_PER_BYTE: Duration = Duration::from_millis(1);

/// Packets that the next device along has not answered for, by their tags.
#[derive(Debug)]
pub(crate) struct Unanswered<T> {
    packets: Map<u64, (T, u32)>,
    bytes: u32,
    last_progress: Timestamp,
}

impl<T> Default for Unanswered<T> {
    fn default() -> Self {
        Self { packets: Map::new(), bytes: 0, last_progress: Timestamp::default() }
    }
}

impl<T> Unanswered<T> {
    pub fn add(&mut self, tag: u64, what: T, packet: &[u8], now: Timestamp) {
        if self.packets.is_empty() {
            self.last_progress = now;
        }
        self.bytes += packet.len() as u32;
        self.packets.insert(tag, (what, packet.len() as u32));
    }

    pub fn take(&mut self, tag: u64, now: Timestamp) -> Option<T> {
        let (what, bytes) = self.packets.remove(&tag)?;
        (self.bytes, self.last_progress) = (self.bytes - bytes, now);
        Some(what)
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.packets.values().map(|(what, _)| what)
    }

    pub fn is_full(&self) -> bool {
        self.packets.len() >= WINDOW.count || u64::from(self.bytes) >= WINDOW.bytes
    }

    /// When they count as lost.
    pub fn deadline(&self, timeout: Duration) -> Option<Timestamp> {
        let (_, (_, first_bytes)) = self.packets.first_key_value()?;
        Some(self.last_progress.after(timeout).after(WAIT_PER_BYTE * *first_bytes))
    }
}
