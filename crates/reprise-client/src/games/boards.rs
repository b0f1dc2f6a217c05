//! Reading boards and replays, which needs the network and no player.

use serde::Deserialize;

use super::{Games, Level, Player, Replay, Result, replay::ReplayFile};

/// Which part of a board to read. The default is its first 25 entries.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct BoardQuery {
    /// How many entries, up to 1,000.
    pub limit: Option<u32>,
    /// The [`next`](Page::next) of the page before.
    pub cursor: Option<String>,
    /// The board as if only runs of at least this level had been played.
    pub level: Option<Level>,
}

/// A part of a board, best first.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[allow(missing_docs)]
pub struct Page {
    pub entries: Vec<Entry>,
    /// The cursor of the next page, if there is one.
    pub next: Option<String>,
}

/// A player's best run on a board.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct Entry {
    /// Equal values share a rank: 1, 2, 2, 4.
    pub rank: u64,
    /// Whose it is.
    pub player: Player,
    /// The stat that the board ranks.
    pub value: i64,
    /// The run's id, to get its [replay](Games::replay) by.
    pub run: String,
    /// What the server knows of how it was played.
    pub level: Level,
}

impl Games {
    /// A page of one of a game's boards.
    pub fn board(&self, game: &str, board: &str, query: &BoardQuery) -> Result<Page> {
        let query = [
            ("limit", query.limit.map(|limit| limit.to_string())),
            ("cursor", query.cursor.clone()),
            ("level", query.level.map(|level| level.to_string())),
        ];
        self.0.core.ask(|api| api.get(&["games", game, "boards", board], &query).json())
    }

    /// The entry of the player with this id, if they have one of at least `level`.
    pub fn entry(
        &self,
        game: &str,
        board: &str,
        player: &str,
        level: Option<Level>,
    ) -> Result<Option<Entry>> {
        let path = ["games", game, "boards", board, "players", player];
        let query = [("level", level.map(|level| level.to_string()))];
        match self.0.core.ask(|api| api.get(&path, &query).json()) {
            Err(error) if error.code() == Some("entry_not_found") => Ok(None),
            entry => entry.map(Some),
        }
    }

    /// An accepted run, anyone's. Until a challenge is final, another player's run of it fails
    /// with `replay_hidden`.
    pub fn replay(&self, run: &str) -> Result<Replay> {
        let (core, path) = (&self.0.core, ["runs", run, "replay"]);
        core.ask(|api| core.signed(api.get(&path, &[])).json::<ReplayFile>()?.read())
    }
}
