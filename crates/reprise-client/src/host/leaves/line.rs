//! One link to a leaf: how far its connection has come, and what is said until it is answered.

use std::time::Duration;

use reprise_courier::{LinkInfo, Reassembly};
use reprise_leaf::wire::{Greeting, Nonce, PATIENCE, Tag, Tunnel, Word};

use crate::{Address, Timestamp};

/// A small chip may take a second over a step.
const REPEAT: Duration = Duration::from_secs(2);
/// Between probes on an open connection, and at most between knocks.
const QUIET: Duration = Duration::from_secs(15);
/// A leaf's tick drifts, and each connection tells it the date.
const LONGEST_CONNECTION: Duration = Duration::from_hours(24);

pub(super) struct Line {
    pub leaf: Address,
    pub info: LinkInfo,
    pub reassembly: Reassembly,
    pub connection: Option<Connection>,
    /// When it last spoke unasked, and the pause that follows. With `None` it speaks at once.
    spoke: Option<(Timestamp, Duration)>,
}

pub(super) struct Connection {
    pub challenge: Nonce,
    pub tag: Tag,
    pub tunnel: Tunnel,
    pub began: Timestamp,
    pub heard_at: Timestamp,
    pub step: Step,
}

/// What the leaf has yet to answer.
pub(super) enum Step {
    Hello(Vec<u8>),
    Welcome(Vec<u8>),
    /// The connection is open.
    Probe(u32),
}

impl Line {
    pub fn new(leaf: Address, info: LinkInfo) -> Self {
        Self { leaf, info, reassembly: Reassembly::default(), connection: None, spoke: None }
    }

    pub fn is_open(&self) -> bool {
        matches!(self.connection, Some(Connection { step: Step::Probe(_), .. }))
    }

    /// Also when the clock has been set, either way.
    pub fn is_stale(&self, now: Timestamp) -> bool {
        self.connection.as_ref().is_some_and(|it| {
            apart(now, it.heard_at) >= PATIENCE || apart(now, it.began) >= LONGEST_CONNECTION
        })
    }

    pub fn wrap(&self, word: &Word) -> Option<Vec<u8>> {
        Some(self.connection.as_ref()?.tunnel.wrap(word))
    }

    pub fn hang_up(&mut self) {
        self.connection = None;
        self.hurry();
    }

    pub fn hurry(&mut self) {
        self.spoke = None;
    }

    pub fn rest(&mut self, now: Timestamp) {
        self.spoke = Some((now, QUIET));
    }

    pub fn wait(&self, now: Timestamp) -> Duration {
        self.spoke.map_or(Duration::ZERO, |(at, pause)| pause.saturating_sub(apart(now, at)))
    }

    pub fn take_due(&mut self, now: Timestamp) -> Option<Vec<u8>> {
        if !self.wait(now).is_zero() {
            return None;
        }
        let Some(Connection { step, tunnel, .. }) = &self.connection else {
            self.spoke = Some((now, self.spoke.map_or(REPEAT, |(_, last)| QUIET.min(2 * last))));
            return Some(Greeting::Knock.encode());
        };
        self.spoke = Some((now, REPEAT));
        Some(match step {
            Step::Hello(frame) | Step::Welcome(frame) => frame.clone(),
            &Step::Probe(number) => tunnel.wrap(&Word::Probe(number)),
        })
    }
}

fn apart(one: Timestamp, other: Timestamp) -> Duration {
    Duration::from_millis(one.0.abs_diff(other.0))
}
