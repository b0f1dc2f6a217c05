//! Reading boards and replays, which needs the network.

use serde::{Deserialize, Deserializer, de::DeserializeOwned};

use super::{Games, Level, Player, Replay, Result, Stats, replay::ReplayFile};
use crate::Timestamp;

/// Which part of a board to read. The default is its first 25 entries.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BoardQuery {
    /// How many entries, up to 1,000.
    pub limit: Option<u32>,
    /// The [`next`](Page::next) or [`prev`](Page::prev) of another page.
    pub cursor: Option<String>,
    /// The board as if only runs of at least this level had been played.
    pub level: Option<Level>,
    /// Any instant in the period to read. The default is the current period.
    pub period: Option<Timestamp>,
}

/// A part of a board, best first.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Page {
    /// In the order of their ranks.
    pub entries: Vec<Entry>,
    /// The cursor of the next page, if there is one.
    pub next: Option<String>,
    /// The cursor of the page before, if there is one.
    pub prev: Option<String>,
    /// How many entries the period has.
    pub total: u64,
    /// The period that it is a part of.
    pub period: Period,
    /// Whether the period takes no more runs.
    #[serde(rename = "final")]
    pub is_final: bool,
    /// True while a new or changed board lacks some of the stored runs.
    pub filling: bool,
}

/// What a player's runs come to on a board.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Entry {
    /// Equal values share a rank: 1, 2, 2, 4.
    pub rank: u64,
    /// The share of entries that are not ahead of it: 100 for the first.
    pub percentile: f64,
    /// Whose it is.
    pub player: Player,
    /// The stat that the board ranks.
    pub value: i64,
    /// `value`, and then those of the board's further sort keys.
    pub values: Vec<i64>,
    /// The run's id, to get its [replay](Games::replay) by.
    pub run: String,
    /// When the server had that run.
    #[serde(deserialize_with = "instant")]
    pub arrived_at: Timestamp,
    /// What the server knows of how it was played.
    pub level: Level,
}

/// A stretch of time whose tickets' runs are ranked together.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Period {
    /// Its first instant. That of an all-time board is 0.
    #[serde(deserialize_with = "instant")]
    pub start: Timestamp,
    /// The first instant after it, if it ends.
    #[serde(deserialize_with = "optional_instant")]
    pub end: Option<Timestamp>,
    /// From when it takes no more runs.
    #[serde(deserialize_with = "optional_instant")]
    pub final_at: Option<Timestamp>,
}

/// Some of a board's periods that have entries, newest first.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Archive {
    /// This page's periods.
    pub periods: Vec<ArchivedPeriod>,
    /// The cursor of the next page, if there is one.
    pub next: Option<String>,
}

/// A period, and how many entries it has.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct ArchivedPeriod {
    /// When it was.
    #[serde(flatten)]
    pub period: Period,
    /// Whether it takes no more runs.
    #[serde(rename = "final")]
    pub is_final: bool,
    /// How many entries it has.
    pub total: u64,
}

/// Some of the player's own runs, newest first. An empty page may still have a `next`.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct History {
    /// This page's runs.
    pub runs: Vec<PastRun>,
    /// The cursor of the next page, if there is one.
    pub next: Option<String>,
}

/// A run of the kind that a board ranks.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct PastRun {
    /// The same as its ticket's.
    pub id: String,
    /// When the server took it.
    #[serde(deserialize_with = "instant")]
    pub arrived_at: Timestamp,
    /// The start of its period.
    #[serde(deserialize_with = "instant")]
    pub period: Timestamp,
    /// How long it is.
    pub frames: u32,
    /// Whether the game ended it, and not the player.
    pub finished: bool,
    /// As the server computed them.
    pub stats: Stats,
    /// The value of each of the board's sort keys.
    pub values: Vec<i64>,
    /// How far it is trusted.
    pub level: Level,
    /// Why it does not count, such as `period_final`.
    pub reason: Option<String>,
}

impl BoardQuery {
    fn pairs(&self) -> Vec<(&str, Option<String>)> {
        let rfc_3339 = |Timestamp(ms)| {
            let instant = i64::try_from(ms).ok().map(jiff::Timestamp::from_millisecond);
            instant.and_then(|it| it.ok()).unwrap_or(jiff::Timestamp::MAX).to_string()
        };
        vec![
            ("limit", self.limit.map(|limit| limit.to_string())),
            ("cursor", self.cursor.clone()),
            ("level", self.level.map(|level| level.to_string())),
            ("period", self.period.map(rfc_3339)),
        ]
    }
}

impl Games {
    /// A page of one of a game's boards.
    pub fn board(&self, game: &str, board: &str, query: &BoardQuery) -> Result<Page> {
        self.read(&["games", game, "boards", board], &query.pairs())
    }

    /// The page that has a player in its middle. It fails with `entry_not_found` if none has.
    pub fn around(
        &self,
        game: &str,
        board: &str,
        player: &str,
        query: &BoardQuery,
    ) -> Result<Page> {
        self.read(&["games", game, "boards", board, "players", player, "around"], &query.pairs())
    }

    /// The entries of 1 to 200 players, with their ranks on the whole board.
    pub fn among(&self, game: &str, board: &str, ids: &[&str], query: &BoardQuery) -> Result<Page> {
        let query = [query.pairs(), vec![("ids", Some(ids.join(",")))]].concat();
        self.read(&["games", game, "boards", board, "players"], &query)
    }

    /// A board's periods, backwards from that of `query`.
    pub fn periods(&self, game: &str, board: &str, query: &BoardQuery) -> Result<Archive> {
        self.read(&["games", game, "boards", board, "periods"], &query.pairs())
    }

    /// This player's runs, of every period unless `query` has one.
    pub fn history(&self, game: &str, board: &str, query: &BoardQuery) -> Result<History> {
        let (core, path) = (&self.0.core, ["games", game, "boards", board, "history"]);
        let token = core.account(None)?.token;
        core.ask(|api| api.get(&path, &query.pairs()).token(&token).json())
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
        match self.read(&path, &query) {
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

    fn read<T: DeserializeOwned>(
        &self,
        path: &[&str],
        query: &[(&str, Option<String>)],
    ) -> Result<T> {
        self.0.core.ask(|api| api.get(path, query).json())
    }
}

pub(super) fn timestamp(instant: jiff::Timestamp) -> Timestamp {
    Timestamp(instant.as_millisecond().try_into().unwrap_or(0))
}

fn instant<'de, D: Deserializer<'de>>(from: D) -> Result<Timestamp, D::Error> {
    Deserialize::deserialize(from).map(timestamp)
}

pub(super) fn optional_instant<'de, D: Deserializer<'de>>(
    from: D,
) -> Result<Option<Timestamp>, D::Error> {
    Ok(Option::deserialize(from)?.map(timestamp))
}
