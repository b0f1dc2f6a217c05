use reprise_courier::{
    LinkId, PeerId, Timestamp,
    collections::{Map, Set},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Timer {
    /// Delete what has expired.
    Tidy,
    /// Ask again for a peer's key package.
    Seek(PeerId),
    /// Seal what was held back, for room in the store or after a refused Welcome.
    Seal(PeerId),
    /// Say hello again to a neighbour.
    Greet(LinkId),
    /// Get the mail again that there was no room for.
    Refetch(LinkId),
    /// Look at a relay's stock of key packages.
    Restock(LinkId),
    /// A holder has left deposits for a peer unanswered, or a pause is over.
    Route(LinkId, PeerId),
    /// A neighbour has left what is carried for it unanswered.
    Offers(LinkId),
}

/// In the courier's steady time, so that a clock which is set back stalls none.
#[derive(Debug, Default)]
pub(crate) struct Timers {
    by_name: Map<Timer, Timestamp>,
    by_time: Set<(Timestamp, Timer)>,
}

impl Timers {
    pub fn set(&mut self, timer: Timer, at: Option<Timestamp>) {
        if let Some(before) = self.by_name.remove(&timer) {
            self.by_time.remove(&(before, timer));
        }
        if let Some(at) = at {
            self.by_name.insert(timer, at);
            self.by_time.insert((at, timer));
        }
    }

    pub fn next(&self) -> Option<Timestamp> {
        self.by_time.first().map(|&(at, _)| at)
    }

    pub fn take_due(&mut self, now: Timestamp) -> Option<Timer> {
        let &(_, timer) = self.by_time.first().filter(|&&(at, _)| at <= now)?;
        self.set(timer, None);
        Some(timer)
    }
}
