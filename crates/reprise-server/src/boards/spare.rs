//! Which of a player's runs no board needs. It follows from the runs and the boards' definitions,
//! and not from the entries, so it holds for a board that is still being filled.

use std::collections::{BTreeMap, BTreeSet, btree_map};

use reprise_replay::manifest::Keep;

use super::{
    StoredBoard,
    definitions::{former, of_game},
    fit::Fit,
    ladder::LadderKey,
    position::Position,
    wipes::Wipes,
};
use crate::{
    config::Millis,
    players::PlayerId,
    runs::{self, AcceptedRun, RunId},
    store::{Sql, StoreResult},
};

/// Those that arrived `before` then, and on no ladder are the entry, one of its `runners_up`, or
/// part of a sum. A board that was dropped since then still counts, and a run that arrived since
/// then does not: it may yet be found to be a cheat's.
pub(crate) fn spare_runs(
    sql: &Sql,
    player: PlayerId,
    before: Millis,
    runners_up: usize,
) -> StoreResult<Vec<RunId>> {
    let mut needs = Needs { places: 1 + runners_up, dropped_since: before, ..Needs::default() };
    let (mut old, mut below) = (Vec::new(), RunId(i64::MAX));
    loop {
        let runs = runs::accepted_of_player(sql, player, below)?;
        let Some(oldest) = runs.last() else { break };
        below = oldest.id;
        for run in runs.into_iter().filter(|run| run.received_at < before) {
            // A ban can be lifted.
            let run = AcceptedRun { banned: false, ..run };
            if !needs.add(sql, &run)? {
                old.push(run.id);
            }
        }
    }
    let leading: BTreeSet<_> = needs.leaders.into_values().flatten().map(|(_, run)| run).collect();
    Ok(old.into_iter().rev().filter(|run| !leading.contains(run)).collect())
}

#[derive(Default)]
struct Needs {
    places: usize,
    dropped_since: Millis,
    /// Those of each game that the player has a run of.
    boards: BTreeMap<String, Vec<(StoredBoard, Wipes)>>,
    /// In the order in which they would be the entry.
    leaders: BTreeMap<LadderKey, Vec<(Position, RunId)>>,
}

impl Needs {
    /// Says whether the run is part of a sum.
    fn add(&mut self, sql: &Sql, run: &AcceptedRun) -> StoreResult<bool> {
        let boards = match self.boards.entry(run.game.clone()) {
            btree_map::Entry::Occupied(known) => known.into_mut(),
            btree_map::Entry::Vacant(unknown) => {
                unknown.insert(with_wipes(sql, &run.game, self.dropped_since)?)
            }
        };
        let mut is_summed = false;
        for (board, _) in boards.iter().filter(|(_, wipes)| !wipes.cover(run)) {
            let Ok(fit) = Fit::counting(board, run) else { continue };
            let keep = board.definition.keep;
            if keep == Keep::Sum {
                is_summed = true;
                continue;
            }
            let position = Position::new(&board.definition, &fit.values, run.arrived_at, run.id);
            for level in board.levels_up_to(fit.level) {
                let leaders =
                    self.leaders.entry(LadderKey::new(board, &fit.period, level)).or_default();
                let place = leaders.partition_point(|(other, _)| match keep {
                    Keep::Latest => other.arrival() > position.arrival(),
                    _ => *other < position,
                });
                leaders.insert(place, (position.clone(), run.id));
                leaders.truncate(self.places);
            }
        }
        Ok(is_summed)
    }
}

fn with_wipes(
    sql: &Sql,
    game: &str,
    dropped_since: Millis,
) -> StoreResult<Vec<(StoredBoard, Wipes)>> {
    let boards = of_game(sql, game)?.into_iter().chain(former(sql, game, dropped_since)?);
    boards.map(|board| Wipes::of(sql, &board).map(|wipes| (board, wipes))).collect()
}
