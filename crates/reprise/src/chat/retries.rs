//! When to try again what has failed. A try may copy gigabytes, so each waits twice as long.

use std::{
    collections::HashMap,
    hash::Hash,
    time::{Duration, Instant},
};

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(600);

/// When each last failed, and its pause from then.
pub struct Retries<Id>(HashMap<Id, (Instant, Duration)>);

impl<Id: Eq + Hash> Retries<Id> {
    pub fn new() -> Self {
        Self(HashMap::new())
    }

    pub fn is_due(&self, id: Id, now: Instant) -> bool {
        self.0.get(&id).is_none_or(|&(failed, pause)| now >= failed + pause)
    }

    pub fn postpone(&mut self, id: Id, now: Instant) {
        let pause = self.0.get(&id).map_or(FIRST_PAUSE, |&(_, pause)| pause * 2);
        self.0.insert(id, (now, pause.min(LONGEST_PAUSE)));
    }

    pub fn forget(&mut self, id: Id) {
        self.0.remove(&id);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pause_doubles_up_to_its_limit_and_delays_no_other() {
        let (mut retries, mut now) = (Retries::new(), Instant::now());
        for seconds in [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 600, 600] {
            retries.postpone("film", now);
            now += Duration::from_secs(seconds);
            let just_before = now - Duration::from_millis(1);
            assert!(!retries.is_due("film", just_before) && retries.is_due("text", just_before));
            assert!(retries.is_due("film", now));
        }
    }
}
