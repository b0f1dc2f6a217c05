//! A token bucket for each kind and reason, in a bounded table.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::{
    limits::{BURST, MAX_BUCKETS, ROW_INTERVAL},
    name::Label,
};

/// Kept as the time at which it is full again, so there is nowhere to bank more than the burst.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Bucket {
    full_at: u64,
}

impl Bucket {
    #[inline]
    pub fn take(&mut self, now: u64) -> bool {
        let full_at = self.full_at.max(now) + ROW_INTERVAL;
        let allowed = full_at - now <= BURST * ROW_INTERVAL;
        if allowed {
            self.full_at = full_at;
        }
        allowed
    }
}

/// Where a label's bucket is. Past the table's end is the shared one.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Slot(usize);

/// Buckets go by name, so that neither a restart nor a new schema earns a fresh burst.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Buckets {
    own: Vec<(Label, Bucket)>,
    shared: Bucket,
}

impl Buckets {
    /// For when the stored ones are lost, and may have been empty.
    pub fn empty(now: u64) -> Self {
        Self { own: Vec::new(), shared: Bucket { full_at: now + BURST * ROW_INTERVAL } }
    }

    /// Frees the places of full buckets, and allocates all that the table will need.
    pub fn make_room(&mut self, now: u64) {
        self.own.retain(|(_, bucket)| bucket.full_at > now);
        self.own.reserve(MAX_BUCKETS.saturating_sub(self.own.len()));
    }

    pub fn slot_for(&mut self, label: Label) -> Slot {
        let found = self.own.iter().position(|(other, _)| *other == label);
        let slot = Slot(found.unwrap_or(self.own.len()));
        if found.is_none() && self.own.len() < MAX_BUCKETS {
            // It may have drawn on the shared one until now.
            self.own.push((label, self.shared));
        }
        slot
    }

    #[inline]
    pub fn at(&mut self, slot: Slot) -> &mut Bucket {
        self.own.get_mut(slot.0).map_or(&mut self.shared, |(_, bucket)| bucket)
    }
}
