//! A ladder's entries with their ranks. All that one call reads must come from one snapshot.

use jiff::Timestamp;
use reprise_protocol::Level;
use reprise_replay::manifest::{Board, Period};
use serde::Serialize;
use utoipa::ToSchema;

use super::Cursor;
use crate::{
    boards::{StoredBoard, entry::take_level, ladder::LadderKey, position::Position, tally::Tally},
    config::instant,
    players::Player,
    store::{Row, Sql, StoreResult},
};

/// What a player's runs come to on a board.
#[derive(Serialize, ToSchema)]
pub(crate) struct Entry {
    /// Entries that are equal in every sort key share a rank: 1, 2, 2, 4.
    pub rank: u64,
    /// The share of all entries that are not ahead of it, from 100 for the first to near 0.
    pub percentile: f64,
    pub player: Player,
    /// The value of the board's `stat`.
    pub value: i64,
    /// The value of each sort key: `value`, and then those of the board's `then`.
    pub values: Vec<i64>,
    /// The run's id. Of runs that are added up, the last to arrive.
    pub run: String,
    #[schema(value_type = String, format = DateTime)]
    pub arrived_at: Timestamp,
    /// The run's level on this board. Of runs that are added up, the lowest.
    pub level: Level,
    #[serde(skip)]
    position: Position,
}

/// Some entries of a board, best first.
#[derive(Default, Serialize, ToSchema)]
pub(crate) struct Standings {
    pub entries: Vec<Entry>,
    /// The cursor of the next page; null on the last.
    #[schema(required, value_type = Option<String>)]
    pub next: Option<Cursor>,
    /// The cursor of the page before; null on the first.
    #[schema(required, value_type = Option<String>)]
    pub prev: Option<Cursor>,
    /// How many entries there are in all, in this period and at this level.
    pub total: u64,
}

/// One page of a period, as if only runs of at least `level` had been played.
pub(crate) fn standings(
    sql: &Sql,
    board: &StoredBoard,
    period: &Period,
    level: Level,
    cursor: &Cursor,
    limit: u32,
) -> StoreResult<Standings> {
    let Some(view) = View::open(sql, board, period, level)? else {
        return Ok(Standings::default());
    };
    let entries = view.unranked(cursor, limit.into())?;
    if entries.is_empty() { Ok(view.beyond(cursor)) } else { view.page_of(entries) }
}

macro_rules! entries_where {
    ($rest:literal) => {
        concat!(
            "SELECT e.position, p.public_id, p.name, e.run, e.level
             FROM entries e JOIN players p ON p.id = e.player_id WHERE e.ladder_id = $1 AND ",
            $rest
        )
    };
}

/// A ladder that has entries.
pub(super) struct View<'a> {
    sql: &'a Sql,
    board: &'a Board,
    tally: Tally,
    pub total: u64,
}

impl<'a> View<'a> {
    pub fn open(
        sql: &'a Sql,
        board: &'a StoredBoard,
        period: &Period,
        level: Level,
    ) -> StoreResult<Option<Self>> {
        let tally = LadderKey::new(board, period, level).tally(sql)?;
        let view =
            |tally: Tally| Self { sql, board: &board.definition, total: tally.total(), tally };
        Ok(tally.map(view).filter(|view| view.total > 0))
    }

    pub fn entry_of(&self, player: &str) -> StoreResult<Option<Entry>> {
        let Some(mut entry) = self.unranked_of(player)? else { return Ok(None) };
        let rank = self.tally.rank_of(self.sql, &entry.position)?;
        self.give_rank(&mut entry, rank);
        Ok(Some(entry))
    }

    /// Players who have no entry are left out.
    pub fn entries_of(&self, players: &[String]) -> StoreResult<Standings> {
        let found = players.iter().filter_map(|player| self.entry_of(player).transpose());
        let mut entries = found.collect::<StoreResult<Vec<_>>>()?;
        entries.sort_by(|a, b| a.position.cmp(&b.position));
        entries.dedup_by(|a, b| a.position == b.position);
        Ok(Standings { entries, total: self.total, ..Standings::default() })
    }

    /// A page with the player in its middle, or as near to that as the board's ends allow.
    pub fn around(&self, player: &str, limit: u32) -> StoreResult<Option<Standings>> {
        let Some(own) = self.unranked_of(player)? else { return Ok(None) };
        let (position, others) = (&own.position.0, u64::from(limit).saturating_sub(1));
        let ahead = self.tally.ahead_of(self.sql, position)?;
        let behind = self.total.saturating_sub(ahead + 1);
        let above = (others / 2).max(others.saturating_sub(behind)).min(ahead);
        let mut entries = self.unranked(&Cursor::before(position), above)?;
        let below = self.unranked(&Cursor::after(position), others - above)?;
        entries.extend([own].into_iter().chain(below));
        self.page_of(entries).map(Some)
    }

    /// Ranks neighbouring entries, the first of which may be in the middle of a tie.
    fn page_of(&self, mut entries: Vec<Entry>) -> StoreResult<Standings> {
        let (Some(first), Some(last)) = (entries.first(), entries.last()) else {
            return Ok(Standings::default());
        };
        let mut ahead = self.tally.ahead_of(self.sql, &first.position.0)?;
        let mut rank =
            if ahead == 0 { 1 } else { self.tally.rank_of(self.sql, &first.position)? };
        let prev = (ahead > 0).then(|| Cursor::before(&first.position.0));
        let is_last_page = ahead + entries.len() as u64 >= self.total;
        let next = (!is_last_page).then(|| Cursor::after(&last.position.0));
        for tie in entries.chunk_by_mut(|a, b| a.values == b.values) {
            tie.iter_mut().for_each(|entry| self.give_rank(entry, rank));
            ahead += tie.len() as u64;
            rank = ahead + 1;
        }
        Ok(Standings { entries, next, prev, total: self.total })
    }

    /// The empty page of a cursor whose entries have all gone. It leads back to the others.
    fn beyond(&self, cursor: &Cursor) -> Standings {
        let bottom = vec![u8::MAX; Position::width(self.board)];
        let next = cursor.backwards.then(Cursor::default);
        let prev = (!cursor.backwards).then(|| Cursor::before(&bottom));
        Standings { entries: Vec::new(), next, prev, total: self.total }
    }

    fn give_rank(&self, entry: &mut Entry, rank: u64) {
        let not_ahead = (self.total + 1).saturating_sub(rank);
        (entry.rank, entry.percentile) = (rank, 100.0 * not_ahead as f64 / self.total as f64);
    }

    fn unranked(&self, cursor: &Cursor, limit: u64) -> StoreResult<Vec<Entry>> {
        let query = if cursor.backwards {
            entries_where!("e.position < $2 ORDER BY e.position DESC LIMIT $3")
        } else {
            entries_where!("e.position > $2 ORDER BY e.position LIMIT $3")
        };
        let (ladder, limit) = (self.tally.ladder.0, limit.cast_signed());
        let mut entries =
            self.sql.all(query, &[&ladder, &cursor.position, &limit], |row| self.take(row))?;
        if cursor.backwards {
            entries.reverse();
        }
        Ok(entries)
    }

    fn unranked_of(&self, player: &str) -> StoreResult<Option<Entry>> {
        let query = entries_where!("p.public_id = $2");
        self.sql.optional(query, &[&self.tally.ladder.0, &player], |row| self.take(row))
    }

    fn take(&self, row: &mut Row) -> StoreResult<Entry> {
        let position = Position(row.take()?);
        let values = position.values(self.board);
        Ok(Entry {
            rank: 0,
            percentile: 0.0,
            player: Player::take(row)?,
            value: values.first().copied().unwrap_or_default(),
            values,
            run: row.take()?,
            arrived_at: instant(position.arrived_at()),
            level: take_level(row)?,
            position,
        })
    }
}
