//! Replays that friends send each other. No server takes part, and nothing in one is believed.

use std::time::Duration;

use reprise_protocol::Letter;

use super::{
    Games, Replay, Result, Stats,
    sorting::{CHALLENGES, Purpose},
};
use crate::{Address, Message, MessageId, host::Wanted, random};

/// A replay to beat. It waits on disk until the app confirms it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Challenge {
    /// What to confirm it by.
    pub id: MessageId,
    /// The device that sent it. That it was played there is not proved.
    pub from: Address,
    /// What was sent. Its stats are the sender's claim.
    pub replay: Replay,
    /// What this device made of it.
    pub check: Check,
}

/// What came of playing a replay again on this device.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Check {
    /// It plays to its end, and agrees with whatever was claimed.
    Verified {
        /// What the game's module computed.
        stats: Stats,
        /// False if the player quit before the game was over.
        finished: bool,
    },
    /// It does not.
    Disproved {
        /// As in the HTTP API, such as `result_mismatch` or `version_not_found`.
        code: String,
        /// The cause, in words.
        detail: String,
    },
    /// It could not be played, as when the module is neither stored nor within reach.
    Unchecked {
        /// The cause, in words.
        detail: String,
    },
}

impl Games {
    /// Sends a friend a replay, sealed, by any way that the client has, and returns once it is on
    /// disk. [`Client::status`](crate::Client::status) follows it until it has arrived or expired.
    pub fn send_challenge(&self, friend: Address, replay: &Replay) -> Result<MessageId> {
        let letter = Letter::Challenge(replay.clone().into_challenge()).encode();
        let key = Purpose::Letter.key(&random::number()?.to_string());
        Ok(self.0.client.send(friend, Message::new(letter).unordered().key(key))?)
    }

    /// The first challenge that is not [confirmed](Self::confirm_challenge), waiting up to
    /// `timeout` for one, and then [checking](Self::check) it.
    pub fn challenge(&self, timeout: Duration) -> Result<Option<Challenge>> {
        let wanted = Wanted { tray: CHALLENGES, received: 1, settled: 0 };
        Ok(self.0.core.host.read(wanted, timeout)?.received.pop().and_then(|message| {
            let Ok(Letter::Challenge(sent)) = Letter::decode(&message.payload) else { return None };
            let replay = Replay::of_challenge(sent);
            Some(Challenge {
                id: message.id,
                from: message.from,
                check: self.check(&replay),
                replay,
            })
        }))
    }

    /// Deletes a challenge. Doing it twice is harmless.
    pub fn confirm_challenge(&self, id: MessageId) -> Result<()> {
        Ok(self.0.client.confirm(id)?)
    }

    /// Without the feature `replay`, nothing can be checked.
    #[cfg(not(feature = "replay"))]
    pub fn check(&self, _replay: &Replay) -> Check {
        Check::Unchecked { detail: "this build of Reprise lacks the feature `replay`".into() }
    }
}
