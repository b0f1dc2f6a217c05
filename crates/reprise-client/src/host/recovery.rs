//! After a failed commit the engine is loaded afresh from the store, as after a crash.

use std::{
    thread,
    time::{Duration, Instant},
};

use reprise_node::Input;

use super::Host;
use crate::{Notice, StoreError};

/// Doubled by each failure in a row.
const FIRST_PAUSE: Duration = Duration::from_millis(5);
/// Every call waits through a pause, so even the longest is short.
const MAX_PAUSE: Duration = Duration::from_millis(250);
/// How often the store is asked whether a send landed, before its caller is left in doubt.
const RESTORES_FOR_A_VERDICT: usize = 4;
/// How long after a failed commit the next is expected to fail too.
const CRAMPED_FOR: Duration = Duration::from_secs(10);

#[derive(Debug, Default)]
pub(super) struct Health {
    /// Why the engine could not be restored. Until it is, it knows too little to act.
    unreadable: Option<StoreError>,
    last_failure: Option<Instant>,
    /// What to wait before touching the store again.
    pause: Duration,
    /// The round after a failure sends again what was in flight, so it must come unasked.
    owes_a_round: bool,
}

impl Health {
    pub fn readable(&self) -> Result<(), StoreError> {
        self.unreadable.clone().map_or(Ok(()), Err)
    }

    pub fn is_cramped(&self) -> bool {
        self.last_failure.is_some_and(|at| at.elapsed() < CRAMPED_FOR)
    }

    pub fn retry_in(&self) -> Option<Duration> {
        self.owes_a_round.then_some(Duration::ZERO)
    }

    pub fn on_committed(&mut self) {
        self.pause = Duration::ZERO;
    }

    fn on_failure(&mut self) {
        self.last_failure = Some(Instant::now());
        self.pause = (self.pause * 2).clamp(FIRST_PAUSE, MAX_PAUSE);
        self.owes_a_round = true;
    }
}

impl Host {
    pub(super) fn on_store_failed(&mut self, error: StoreError) {
        self.staged = Default::default();
        if self.health.unreadable.is_none() {
            self.health.on_failure();
            for _ in 0..RESTORES_FOR_A_VERDICT {
                if self.restore() {
                    break;
                }
                thread::sleep(self.health.pause);
            }
        }
        self.remote.notices.post(Notice::StoreFailed(error.clone()));
        self.answer_callers(Some(&error));
        self.fail_leaf_calls(&error);
    }

    /// Keeps a store that goes on failing from being asked without a break.
    pub(super) fn recover(&mut self) {
        if std::mem::take(&mut self.health.owes_a_round) {
            thread::sleep(self.health.pause);
        }
        if self.health.unreadable.is_some() {
            self.restore();
        }
    }

    fn restore(&mut self) -> bool {
        self.handle(Input::CommitFailed);
        self.health.unreadable =
            self.store.restore(&mut self.node).and_then(|()| self.restore_leaves()).err();
        if self.health.unreadable.is_some() {
            self.health.on_failure();
        } else {
            // The commit may have landed all the same.
            self.report_what_is_stored();
        }
        self.health.unreadable.is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pause_doubles_from_5_ms_to_250_until_a_write_succeeds() {
        let mut health = Health::default();
        for _ in 0..2 {
            let pauses = [(); 8].map(|()| {
                health.on_failure();
                health.pause.as_millis()
            });
            assert_eq!(pauses, [5, 10, 20, 40, 80, 160, 250, 250]);
            health.on_committed();
        }
    }
}
