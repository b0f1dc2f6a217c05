//! Boards that are challenges.

use std::{sync::Arc, time::SystemTime};

use super::{Game, Games, Recording};
use crate::{error::Result, outcome::system_time};

/// The current period of a challenge, or else the nearest. Its times are by the server's clock.
#[derive(uniffi::Record)]
pub struct ChallengeStatus {
    /// The version that it is played on.
    version: String,
    attempts: u32,
    attempts_left: u32,
    now: SystemTime,
    start: SystemTime,
    end: SystemTime,
    /// From when it takes no runs, and shows everyone's replays.
    final_at: SystemTime,
}

#[uniffi::export]
impl Games {
    /// The times of a board that is a challenge, and the player's attempts left.
    pub fn challenge_status(&self, game: &str, board: &str) -> Result<ChallengeStatus> {
        let status = self.inner.challenge_status(game, board)?;
        Ok(ChallengeStatus {
            version: status.version,
            attempts: status.attempts,
            attempts_left: status.attempts_left,
            now: system_time(status.now),
            start: system_time(status.start),
            end: system_time(status.end),
            final_at: system_time(status.final_at),
        })
    }

    /// Starts a run on a board that is a challenge, which uses one of the player's attempts.
    pub fn start_challenge(&self, game: Arc<Game>, board: &str) -> Result<Recording> {
        Ok(Recording::new(self.inner.start_challenge(&game.0, board)?, self.client.clone()))
    }
}
