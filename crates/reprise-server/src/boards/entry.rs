//! What a player's runs come to on one ladder.

use std::{
    cmp::{max_by, min_by},
    collections::{BTreeMap, BTreeSet},
};

use reprise_protocol::Level;
use reprise_replay::manifest::{Board, Keep};

use super::{fit::Fit, ladder::Ladder, position::Position};
use crate::{
    players::PlayerId,
    runs::AcceptedRun,
    store::{Row, Sql, StoreError, StoreResult, params},
};

/// Whose entry, and on which ladder.
pub(super) type Place = (Ladder, PlayerId);

#[derive(Clone, PartialEq, Eq)]
pub(super) struct StoredEntry {
    pub position: Position,
    /// The public id of the run whose arrival is in the position.
    pub run: String,
    pub level: Level,
    /// Empty unless the board adds runs up. The position has each cut to 64 bits, and these keep
    /// that cut from depending on the order of the runs.
    sums: Vec<i128>,
}

impl StoredEntry {
    /// The entry of a player who has no other run.
    pub fn of(board: &Board, run: &AcceptedRun, fit: &Fit) -> Self {
        let summed = fit.values.iter().filter(|_| board.keep == Keep::Sum);
        Self {
            position: Position::new(board, &fit.values, run.arrived_at, run.id),
            run: run.public_id.clone(),
            level: fit.level,
            sums: summed.map(|&value| value.into()).collect(),
        }
    }

    /// The entry for the runs of both. Neither their order nor their grouping matters.
    pub fn with(&self, other: &Self, board: &Board) -> Self {
        let latest = max_by(self, other, |a, b| a.position.arrival().cmp(b.position.arrival()));
        match board.keep {
            Keep::Best => min_by(self, other, |a, b| a.position.cmp(&b.position)).clone(),
            Keep::Latest => latest.clone(),
            Keep::Sum => {
                let pairs = self.sums.iter().zip(&other.sums);
                let sums: Vec<_> = pairs.map(|(a, b)| a.saturating_add(*b)).collect();
                let cut = |&sum: &i128| sum.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
                let position = latest.position.revalued(board, sums.iter().map(cut));
                Self { position, run: latest.run.clone(), level: self.level.min(other.level), sums }
            }
        }
    }

    /// What it makes of its player's entry, if they have one.
    pub fn added_to(&self, old: Option<&Self>, board: &Board) -> Self {
        old.map_or_else(|| self.clone(), |old| old.with(self, board))
    }

    /// Those that there are.
    pub fn find_each(sql: &Sql, places: &BTreeSet<Place>) -> StoreResult<BTreeMap<Place, Self>> {
        let found = sql.optional_each(
            "SELECT position, run, level, sums FROM entries WHERE player_id = $2 AND ladder_id = $1",
            places.iter().map(|(ladder, player)| params(&[&ladder.0, &player.0])),
            Self::take,
        )?;
        Ok(places.iter().zip(found).filter_map(|(&place, entry)| Some((place, entry?))).collect())
    }

    /// Leaves the tallies to the caller.
    pub fn put_each<'a>(
        sql: &Sql,
        entries: impl Iterator<Item = (Place, &'a Self)>,
    ) -> StoreResult<()> {
        sql.run_each(
            "INSERT INTO entries (ladder_id, position, player_id, run, level, sums)
             VALUES ($1, $2, $3, $4, $5, $6)
             ON CONFLICT (player_id, ladder_id) DO UPDATE
             SET position = excluded.position, run = excluded.run, level = excluded.level,
                 sums = excluded.sums",
            entries.map(|((ladder, player), entry)| {
                let (level, sums) = (stored_level(entry.level), entry.stored_sums());
                params(&[&ladder.0, &entry.position.0, &player.0, &entry.run, &level, &sums])
            }),
        )
    }

    /// Leaves the tally to the caller.
    pub fn delete(sql: &Sql, ladder: Ladder, player: PlayerId) -> StoreResult<()> {
        let query = "DELETE FROM entries WHERE player_id = $2 AND ladder_id = $1";
        sql.run(query, &[&ladder.0, &player.0])
    }

    fn stored_sums(&self) -> Option<Vec<u8>> {
        let bytes = self.sums.iter().flat_map(|sum| sum.to_be_bytes());
        (!self.sums.is_empty()).then(|| bytes.collect())
    }

    /// Reads `position, run, level, sums`.
    pub fn take(row: &mut Row) -> StoreResult<Self> {
        let (position, run, level) = (Position(row.take()?), row.take()?, take_level(row)?);
        let sums = row.take::<Option<Vec<u8>>>()?.unwrap_or_default();
        let sums = sums.as_chunks().0.iter().map(|&sum| i128::from_be_bytes(sum)).collect();
        Ok(Self { position, run, level, sums })
    }
}

/// A level is stored as its place from the lowest.
pub(super) fn stored_level(level: Level) -> u32 {
    level as u32
}

pub(super) fn take_level(row: &mut Row) -> StoreResult<Level> {
    let level = Level::ALL.get(row.take::<u32>()? as usize).copied();
    level.ok_or_else(|| StoreError::new("a stored level is unknown"))
}
