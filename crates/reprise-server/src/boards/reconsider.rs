//! Rebuilding one player's entries from their stored runs.

use std::collections::{BTreeMap, btree_map};

use super::{
    StoredBoard,
    definitions::of_game,
    entry::StoredEntry,
    ladder::{Ladder, LadderKey},
    offers::Offer,
    tally::Tally,
    wipes::Wipes,
};
use crate::{
    players::PlayerId,
    runs::{self, AcceptedRun, RunId},
    store::{Sql, StoreResult},
};

/// Makes a player's entries, on every ladder and in final periods too, those that their stored
/// runs give. Call it in the transaction that hides, restores or deletes a run, or bans or unbans
/// the player. One who has no runs is left with no entries, and can be deleted.
pub(crate) fn reconsider(sql: &Sql, player: PlayerId) -> StoreResult<()> {
    let Deserved { boards, mut entries } = Deserved::by(sql, player)?;
    for (ladder, key, old) in entries_of(sql, player)? {
        let Some(key) = key else {
            StoredEntry::delete(sql, ladder, player)?;
            continue;
        };
        let new = entries.remove(&key);
        if new.as_ref() != Some(&old) {
            Tally::read(sql, ladder)?.replace(sql, player, Some(&old), new.as_ref())?;
        }
    }
    for (board, _) in boards.values().flatten() {
        for (key, new) in entries.iter().filter(|(key, _)| key.board == board.id) {
            let tally = key.tally(sql)?.map_or_else(|| key.make(sql, board), Ok)?;
            tally.replace(sql, player, None, Some(new))?;
        }
    }
    Ok(())
}

#[derive(Default)]
struct Deserved {
    /// Those of each game that the player has a run of.
    boards: BTreeMap<String, Vec<(StoredBoard, Wipes)>>,
    entries: BTreeMap<LadderKey, StoredEntry>,
}

impl Deserved {
    fn by(sql: &Sql, player: PlayerId) -> StoreResult<Self> {
        let (mut deserved, mut before) = (Self::default(), RunId(i64::MAX));
        loop {
            let runs = runs::accepted_of_player(sql, player, before)?;
            // A ban holds up every other write, and a bot may have millions of runs.
            let Some(oldest) = runs.last().filter(|run| !run.banned) else { return Ok(deserved) };
            before = oldest.id;
            runs.iter().try_for_each(|run| deserved.add(sql, run))?;
        }
    }

    fn add(&mut self, sql: &Sql, run: &AcceptedRun) -> StoreResult<()> {
        let boards = match self.boards.entry(run.game.clone()) {
            btree_map::Entry::Occupied(known) => known.into_mut(),
            btree_map::Entry::Vacant(unknown) => unknown.insert(with_wipes(sql, &run.game)?),
        };
        for (board, wipes) in boards.iter() {
            // A run that the filling has yet to reach would be counted twice.
            if board.unfilled.contains(&run.id) || wipes.cover(run) {
                continue;
            }
            let Ok(Offer { alone, keys, .. }) = Offer::new(board, run) else { continue };
            for key in keys {
                self.entries
                    .entry(key)
                    .and_modify(|entry| *entry = entry.with(&alone, &board.definition))
                    .or_insert_with(|| alone.clone());
            }
        }
        Ok(())
    }
}

fn with_wipes(sql: &Sql, game: &str) -> StoreResult<Vec<(StoredBoard, Wipes)>> {
    let pair = |board| Wipes::of(sql, &board).map(|wipes| (board, wipes));
    of_game(sql, game)?.into_iter().map(pair).collect()
}

/// A ladder that is being deleted has no key.
fn entries_of(
    sql: &Sql,
    player: PlayerId,
) -> StoreResult<Vec<(Ladder, Option<LadderKey>, StoredEntry)>> {
    sql.all(
        "SELECT l.id, l.board_id, l.period, l.min_level, e.position, e.run, e.level, e.sums
         FROM entries e JOIN ladders l ON l.id = e.ladder_id
         WHERE e.player_id = $1 ORDER BY e.ladder_id",
        &[&player.0],
        |row| {
            let (ladder, board) = (Ladder(row.take()?), row.take::<Option<i64>>()?);
            let (period, min_level) = (row.take()?, row.take()?);
            let key = board.map(|board| LadderKey { board, period, min_level });
            Ok((ladder, key, StoredEntry::take(row)?))
        },
    )
}
