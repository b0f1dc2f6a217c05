//! When the first batch may be sent, and what each answer means.

use alloc::vec::Vec;
use core::time::Duration;

use serde::{Deserialize, Serialize};

use crate::limits::{DAY, FIRST_BACKOFF, LAST_BACKOFF, MAX_RETRY_AFTER, REQUEST_OVERHEAD, millis};

/// A request for the host to make.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Upload {
    /// To pass back with the answer.
    pub id: [u8; 16],
    /// To `POST` to the ingest.
    pub body: Vec<u8>,
}

/// What came of an upload.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    /// An HTTP answer.
    Status {
        /// Its status code.
        code: u16,
        /// Its `Retry-After`.
        retry_after: Option<Duration>,
    },
    /// None came. The ingest may have the batch or not.
    Lost,
}

pub(crate) enum Verdict {
    Taken,
    Refused,
    Later { at_least: u64 },
}

impl Answer {
    /// An HTTP answer without `Retry-After`.
    pub fn status(code: u16) -> Self {
        Self::Status { code, retry_after: None }
    }

    /// Only the ingest's own codes are final. A captive portal answers 200, and a proxy 400.
    pub(crate) fn verdict(self) -> Verdict {
        match self {
            Self::Status { code: 204, .. } => Verdict::Taken,
            Self::Status { code: 413 | 422, .. } => Verdict::Refused,
            Self::Status { code: 401 | 403, .. } => Verdict::Later { at_least: LAST_BACKOFF },
            Self::Status { retry_after, .. } => {
                Verdict::Later { at_least: retry_after.map_or(0, millis).min(MAX_RETRY_AFTER) }
            }
            Self::Lost => Verdict::Later { at_least: 0 },
        }
    }
}

/// The backoff and the daily budget. An attempt is charged to both, and that is stored, before it
/// is made, so a crash loop escapes neither.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Pace {
    not_before: u64,
    attempts: u32,
    day_ends: u64,
    spent: u64,
}

impl Pace {
    pub fn is_due(&self, now: u64) -> bool {
        now >= self.not_before
    }

    #[inline]
    pub fn spent(&self, now: u64) -> u64 {
        if now < self.day_ends { self.spent } else { 0 }
    }

    /// Charges an attempt if the budget has room for it, and otherwise waits for the next day.
    pub fn begin(&mut self, now: u64, body: usize, budget: u64, luck: u32) -> bool {
        if now >= self.day_ends {
            (self.day_ends, self.spent) = (now + DAY, 0);
        }
        let spent = self.spent + body as u64 + REQUEST_OVERHEAD;
        if spent > budget {
            self.not_before = self.day_ends;
            return false;
        }
        self.spent = spent;
        self.attempts = self.attempts.saturating_add(1);
        self.back_off(now, 0, luck);
        true
    }

    /// The jitter comes on top of `at_least`, so that devices told the same time do not return
    /// together.
    pub fn back_off(&mut self, now: u64, at_least: u64, luck: u32) {
        let doublings = self.attempts.saturating_sub(1).min(16);
        let half = (FIRST_BACKOFF << doublings).min(LAST_BACKOFF) / 2;
        self.not_before = now + half.max(at_least) + u64::from(luck) % half;
    }

    pub fn finish(&mut self) {
        (self.not_before, self.attempts) = (0, 0);
    }
}
