//! Control frames: signed, stamped, and taken once.

use alloc::vec::Vec;
use core::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Address, Identity, Refusal, Signature, Time};

const PURPOSE: &str = "control 1";
/// A clock that is a day out, and in the wrong time zone, still works.
const MAX_SKEW: Duration = Duration::from_hours(48);
/// A conversation makes a few a day. Past it the oldest is forgotten, and all as old are refused.
const MAX_REMEMBERED: usize = 64;

/// A control frame from one device to another.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signed {
    /// When it was signed, by its sender's clock.
    pub stamp: Time,
    /// What it says. Believe it once a [`Guard`] has admitted it.
    #[serde(with = "serde_bytes")]
    pub body: Vec<u8>,
    signature: Signature,
}

impl Signed {
    /// Good for `to` alone.
    pub fn new(from: &Identity, to: Address, stamp: Time, body: Vec<u8>) -> Self {
        let signature = from.sign(PURPOSE, &[&to.0, &stamp.0.to_be_bytes(), &body]);
        Self { stamp, body, signature }
    }

    fn fingerprint(&self) -> u64 {
        u64::from_be_bytes(core::array::from_fn(|at| self.signature.0[at]))
    }
}

/// What one peer's control frames have been. It must be stored with their effects.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Guard {
    /// Oldest first.
    seen: Vec<(Time, u64)>,
    forgotten_up_to: Option<Time>,
}

impl Guard {
    /// Takes a frame that is genuine, new, and no older than `lifetime` or two days.
    pub fn admit(
        &mut self,
        frame: &Signed,
        (from, to): (Address, Address),
        now: Time,
        lifetime: Duration,
    ) -> Result<(), Refusal> {
        let Signed { stamp, body, signature } = frame;
        from.verify(PURPOSE, &[&to.0, &stamp.0.to_be_bytes(), body], signature)?;
        if now.since(*stamp) > lifetime.max(MAX_SKEW) || Some(*stamp) <= self.forgotten_up_to {
            return Err(Refusal::Stale);
        }
        if stamp.since(now) > MAX_SKEW {
            return Err(Refusal::AheadOfClock);
        }
        let seen = (*stamp, frame.fingerprint());
        let at = self.seen.binary_search(&seen).err().ok_or(Refusal::Replayed)?;
        self.seen.insert(at, seen);
        // Not by age, or setting this clock back would let the forgotten ones in again.
        if self.seen.len() > MAX_REMEMBERED {
            self.forgotten_up_to = Some(self.seen.remove(0).0);
        }
        Ok(())
    }
}
