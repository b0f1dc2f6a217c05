use alloc::vec::Vec;
use core::ops::Range;

use serde::{Deserialize, Serialize};

use super::Answer;
use crate::{collections::Map, wire::Reply};

/// Twice the gaps that a default outbox can leave. Past either, the sender is told to wait.
const MAX_RANGES: usize = 512;
const MAX_ANSWERS: usize = 1_024;

/// Which numbers of one stream have been received. The sender's floor keeps it small and no clock
/// comes into it, so it is exact for ever, however late a duplicate arrives.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Window {
    /// When it last changed, in the courier's one count of things.
    pub last_used: u64,
    /// The sender has settled every number below this.
    floor: u64,
    /// Every number below this was received or given up.
    next: u64,
    /// What was received above `next`: in order, and none touching another.
    ahead: Vec<Range<u64>>,
    /// What duplicates are told, where it is more than "delivered". Each is a record of its own.
    #[serde(skip)]
    pub answers: Map<u64, KeptAnswer>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum KeptAnswer {
    /// The message or its answer was damaged.
    Lost,
    Given(Answer),
}

impl KeptAnswer {
    pub fn reply(&self) -> Reply<'static> {
        match self {
            Self::Lost => Reply::Lost,
            Self::Given(answer) => answer.clone().into(),
        }
    }
}

impl Window {
    pub fn floor(&self) -> u64 {
        self.floor
    }

    pub fn next(&self) -> u64 {
        self.next
    }

    pub fn has_seen(&self, seq: u64) -> bool {
        let at = self.ahead.partition_point(|range| range.end <= seq);
        seq < self.next || self.ahead.get(at).is_some_and(|range| range.contains(&seq))
    }

    /// The message at the floor is always taken, since settling it is what makes room.
    pub fn has_room_for(&self, seq: u64) -> bool {
        seq == self.floor || (self.ahead.len() < MAX_RANGES && self.answers.len() < MAX_ANSWERS)
    }

    pub fn mark_seen(&mut self, seq: u64) {
        if seq == self.next {
            self.skip_to(seq + 1);
        } else if !self.has_seen(seq) {
            let at = self.ahead.partition_point(|range| range.end <= seq);
            self.ahead.insert(at, seq..seq + 1);
            self.ahead.dedup_by(|later, earlier| {
                let touch = earlier.end == later.start;
                earlier.end = if touch { later.end } else { earlier.end };
                touch
            });
        }
    }

    /// Returns the numbers whose answers the sender no longer needs.
    pub fn raise_floor(&mut self, floor: u64) -> impl Iterator<Item = u64> + use<> {
        self.floor = floor;
        self.skip_to(floor);
        let needed = self.answers.split_off(&floor);
        core::mem::replace(&mut self.answers, needed).into_keys()
    }

    fn skip_to(&mut self, next: u64) {
        let reached = self.ahead.partition_point(|range| range.start <= next);
        let end = self.ahead.drain(..reached).next_back().map_or(next, |range| range.end);
        self.next = self.next.max(next).max(end);
    }
}
