//! Reading boards and replays, which needs the network.

use reprise_client::games::{BoardQuery, Entry, Level, Page, Player};

use super::{Games, replay::Replay};
use crate::error::Result;

/// A part of a board, best first.
#[uniffi::remote(Record)]
struct Page {
    entries: Vec<Entry>,
    /// The cursor of the next page, if there is one.
    next: Option<String>,
}

/// A player's best run on a board.
#[uniffi::remote(Record)]
struct Entry {
    rank: u64,
    player: Player,
    value: i64,
    /// The run's id, to get its replay by.
    run: String,
    level: Level,
}

/// What the server knows of how a run was played.
#[uniffi::remote(Enum)]
enum Level {
    Offline,
    Online,
    Witnessed,
}

#[uniffi::export]
impl Games {
    /// A page of a board; with `level`, as if only runs of at least that level had been played.
    #[uniffi::method(default(limit = None, cursor = None, level = None))]
    pub fn board(
        &self,
        game: String,
        board: String,
        limit: Option<u32>,
        cursor: Option<String>,
        level: Option<Level>,
    ) -> Result<Page> {
        Ok(self.inner.board(&game, &board, &BoardQuery { limit, cursor, level })?)
    }

    /// The entry of the player with this id, if they have one.
    #[uniffi::method(default(level = None))]
    pub fn entry(
        &self,
        game: String,
        board: String,
        player: String,
        level: Option<Level>,
    ) -> Result<Option<Entry>> {
        Ok(self.inner.entry(&game, &board, &player, level)?)
    }

    /// An accepted run, anyone's.
    pub fn replay(&self, run: String) -> Result<Replay> {
        Ok(self.inner.replay(&run)?.into())
    }
}
