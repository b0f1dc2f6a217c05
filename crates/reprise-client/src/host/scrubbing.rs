//! Keys that the node has deleted must leave the disk too.

use super::Host;
use crate::{Notice, Timestamp};

/// Long enough that a busy client scrubs once for thousands of commits.
const AFTER_MS: u64 = 10_000;

impl Host {
    pub(super) fn scrub_soon(&mut self) {
        self.unscrubbed_since = self.unscrubbed_since.or(Some(self.now()));
    }

    pub(super) fn scrub_deadline(&self) -> Option<Timestamp> {
        self.unscrubbed_since.map(|Timestamp(since)| Timestamp(since.saturating_add(AFTER_MS)))
    }

    pub(super) fn scrub_if_due(&mut self) {
        let Timestamp(now) = self.now();
        let due = |since: &mut Timestamp| now.abs_diff(since.0) >= AFTER_MS;
        if self.unscrubbed_since.take_if(due).is_some()
            && let Err(error) = self.store.scrub()
        {
            self.remote.notices.post(Notice::StoreFailed(error));
            self.scrub_soon();
        }
    }
}
