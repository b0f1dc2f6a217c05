//! The ways in which a run's tape reaches the server.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use reprise_protocol::Run;
use reprise_replay::{Manifest, Submission};
use sha2::{Digest, Sha256};

use super::admission::{body_limit, timeline_limit};
use crate::{
    config::Millis,
    http::{Code, Problem},
    players::PlayerId,
    quota::Lease,
};

/// A body this small is covered by the bound on connections, so that large uploads cannot crowd
/// out ordinary runs.
const UNCOUNTED_BYTES: usize = 16 << 10;

/// A run as its source gives it.
pub(crate) struct Received {
    pub submission: Submission,
    /// JSON that is not read until the run is accepted, since no fault in it refuses a run.
    pub timeline: Vec<u8>,
}

/// Gives a submission. It is asked only once the ticket is known to be the player's.
pub(crate) trait Source {
    /// When the server had the whole of it, if that was before now.
    fn held_since(&self) -> Option<Millis> {
        None
    }

    fn receive(self, room: &mut Room) -> impl Future<Output = Result<Received, Problem>> + Send;
}

/// What one submission may take up.
pub(crate) struct Room {
    /// The most that a run of its game needs.
    pub limit: u64,
    /// What only its timeline may take besides.
    pub timeline_limit: u64,
    pub patience: Duration,
    uncounted: usize,
    pub(super) memory: Lease<PlayerId>,
}

impl Room {
    pub(super) fn new(manifest: &Manifest, patience: Duration, memory: Lease<PlayerId>) -> Self {
        let (limit, timeline_limit) = (body_limit(manifest), timeline_limit(manifest));
        Self { limit, timeline_limit, patience, uncounted: UNCOUNTED_BYTES, memory }
    }

    /// Claims memory for so many more bytes, until the run is settled.
    pub fn take(&mut self, bytes: usize) -> Result<(), Problem> {
        let counted = bytes.saturating_sub(self.uncounted);
        self.uncounted = self.uncounted.saturating_sub(bytes);
        let fits = counted == 0 || self.memory.grow(counted as u64);
        fits.then_some(()).ok_or_else(|| Code::Busy.because("too many large runs are arriving"))
    }
}

/// A run that came in a sealed message.
pub(crate) struct CarriedRun {
    pub run: Run,
    pub arrived_at: Millis,
}

impl Source for CarriedRun {
    fn held_since(&self) -> Option<Millis> {
        Some(self.arrived_at)
    }

    async fn receive(self, room: &mut Room) -> Result<Received, Problem> {
        let chars = self.run.tape.len().div_ceil(3) * 4;
        if chars as u64 > room.limit {
            return Err(Code::TooLarge.because("the tape is longer than this game's longest"));
        }
        room.take(chars + self.run.timeline.len())?;
        let submission = Submission {
            frames: self.run.frames.into(),
            tape: BASE64_STANDARD.encode(&self.run.tape),
            sha256: Some(Sha256::digest(&self.run.tape).into()),
            claimed: Some(self.run.claimed),
        };
        Ok(Received { submission, timeline: self.run.timeline })
    }
}
