//! Reading boards and replays, which needs the network.

use std::time::SystemTime;

use reprise_client::games::{self, BoardQuery, Level, Player};

use super::{Games, replay::Replay};
use crate::{error::Result, outcome::system_time};

/// A part of a board's current period, best first.
#[derive(uniffi::Record)]
pub struct Page {
    entries: Vec<Entry>,
    /// The cursor of the next page, if there is one.
    next: Option<String>,
    /// The cursor of the page before, if there is one.
    prev: Option<String>,
    /// How many entries the period has.
    total: u64,
    /// When the period ends, if it does.
    ends_at: Option<SystemTime>,
}

/// What a player's runs come to on a board.
#[derive(uniffi::Record)]
pub struct Entry {
    rank: u64,
    /// The share of entries that are not ahead of it: 100 for the first.
    percentile: f64,
    player: Player,
    value: i64,
    /// `value`, and then those of the board's further sort keys.
    values: Vec<i64>,
    /// The run's id, to get its replay by.
    run: String,
    level: Level,
}

impl From<games::Page> for Page {
    fn from(games::Page { entries, next, prev, total, period, .. }: games::Page) -> Self {
        let entries = entries.into_iter().map(Entry::from).collect();
        Self { entries, next, prev, total, ends_at: period.end.map(system_time) }
    }
}

impl From<games::Entry> for Entry {
    fn from(entry: games::Entry) -> Self {
        let games::Entry { rank, percentile, player, value, values, run, level, .. } = entry;
        Self { rank, percentile, player, value, values, run, level }
    }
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
        let mut query = BoardQuery::default();
        (query.limit, query.cursor, query.level) = (limit, cursor, level);
        Ok(self.inner.board(&game, &board, &query)?.into())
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
        Ok(self.inner.entry(&game, &board, &player, level)?.map(Entry::from))
    }

    /// An accepted run, anyone's.
    pub fn replay(&self, run: String) -> Result<Replay> {
        Ok(self.inner.replay(&run)?.into())
    }
}
