use std::time::Duration;

use reprise_client::{Address, MessageId, games};

use super::{Games, Stats, replay::Replay};
use crate::error::Result;

/// A replay to beat. It waits on disk until it is confirmed.
#[derive(uniffi::Record)]
pub struct Challenge {
    /// What to confirm it by.
    pub id: MessageId,
    /// The device that sent it.
    pub sender: Address,
    /// What was sent. Its stats are the sender's claim.
    pub replay: Replay,
    /// What this device made of it.
    pub check: Check,
}

/// What came of playing a replay again on this device.
#[derive(uniffi::Enum)]
pub enum Check {
    /// It plays to its end, and agrees with whatever was claimed.
    Verified { stats: Stats, finished: bool },
    /// It does not. The code is as in the HTTP API.
    Disproved { code: String, detail: String },
    /// It could not be played, as when the module is neither stored nor within reach.
    Unchecked { detail: String },
}

#[uniffi::export]
impl Games {
    /// Sends a friend a replay, sealed, and returns once it is on disk.
    pub fn send_challenge(&self, to: Address, replay: Replay) -> Result<MessageId> {
        Ok(self.inner.send_challenge(to, &replay.into())?)
    }

    /// The first challenge that is not confirmed, waiting up to `timeout` for one, and checked.
    pub fn challenge(&self, timeout: Duration) -> Result<Option<Challenge>> {
        Ok(self.inner.challenge(timeout)?.map(
            |games::Challenge { id, from, replay, check, .. }| Challenge {
                id,
                sender: from,
                replay: replay.into(),
                check: check.into(),
            },
        ))
    }

    /// Deletes a challenge. Doing it twice is harmless.
    pub fn confirm_challenge(&self, id: MessageId) -> Result<()> {
        Ok(self.inner.confirm_challenge(id)?)
    }

    /// Plays a replay again in its version's module, which is fetched unless it is stored.
    pub fn check(&self, replay: Replay) -> Check {
        self.inner.check(&replay.into()).into()
    }
}

impl From<games::Check> for Check {
    fn from(check: games::Check) -> Self {
        match check {
            games::Check::Verified { stats, finished } => {
                Self::Verified { stats: Stats::from_iter(stats), finished }
            }
            games::Check::Disproved { code, detail } => Self::Disproved { code, detail },
            games::Check::Unchecked { detail } => Self::Unchecked { detail },
        }
    }
}
