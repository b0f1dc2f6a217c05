use std::sync::Arc;

use reprise_client::games::{self, Level, Player};

use super::{Game, Stats};
use crate::error::Result;

/// All that it takes to play a run again.
#[derive(uniffi::Record)]
pub struct Replay {
    pub game: String,
    pub version: String,
    pub seed: u64,
    pub frames: u32,
    pub tape: Vec<u8>,
    /// Computed, if the replay is from the server. Otherwise they are a claim, and may be none.
    pub stats: Stats,
    /// Only a replay from the server has this, a level and a receipt.
    #[uniffi(default = None)]
    pub player: Option<Player>,
    #[uniffi(default = None)]
    pub level: Option<Level>,
    #[uniffi(default = None)]
    pub receipt: Option<String>,
    /// Only a recording's own replay has these.
    #[uniffi(default = [])]
    pub checkpoints: Vec<Checkpoint>,
}

/// Some or all stats as the game had them after a number of frames.
#[derive(uniffi::Record)]
pub struct Checkpoint {
    pub frames: u32,
    pub stats: Stats,
}

/// A replay file, which `reprise verify` reads.
#[uniffi::export]
pub fn replay_file(replay: Replay) -> String {
    games::Replay::from(replay).to_json()
}

/// Each frame's input, in order.
#[uniffi::export]
pub fn replay_inputs(replay: Replay, game: Arc<Game>) -> Result<Vec<u64>> {
    Ok(games::Replay::from(replay).inputs(&game.0)?.collect())
}

impl From<games::Replay> for Replay {
    fn from(replay: games::Replay) -> Self {
        let games::Replay {
            game,
            version,
            seed,
            frames,
            tape,
            stats,
            player,
            level,
            receipt,
            checkpoints,
        } = replay;
        let stats = stats.into_iter().collect();
        let checkpoints = checkpoints.into_iter().map(Into::into).collect();
        Self { game, version, seed, frames, tape, stats, player, level, receipt, checkpoints }
    }
}

impl From<Replay> for games::Replay {
    fn from(replay: Replay) -> Self {
        let Replay {
            game,
            version,
            seed,
            frames,
            tape,
            stats,
            player,
            level,
            receipt,
            checkpoints,
        } = replay;
        let stats = stats.into_iter().collect();
        let checkpoints = checkpoints.into_iter().map(Into::into).collect();
        Self { game, version, seed, frames, tape, stats, player, level, receipt, checkpoints }
    }
}

impl From<games::Checkpoint> for Checkpoint {
    fn from(games::Checkpoint { frames, stats }: games::Checkpoint) -> Self {
        Self { frames, stats: stats.into_iter().collect() }
    }
}

impl From<Checkpoint> for games::Checkpoint {
    fn from(Checkpoint { frames, stats }: Checkpoint) -> Self {
        Self { frames, stats: stats.into_iter().collect() }
    }
}
