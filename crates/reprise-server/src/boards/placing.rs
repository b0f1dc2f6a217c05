//! Putting a run on its game's boards.

use reprise_protocol::{Placing, Standing};
use reprise_replay::manifest::{Exclusion, Period};

use super::{
    StoredBoard, entry::StoredEntry, fit::Fit, ladder::LadderKey, position::Position, tally::Tally,
    wipes::Wipes,
};
use crate::{
    config::Millis,
    players::PlayerId,
    runs::{self, AcceptedRun},
    store::{Sql, StoreResult},
};

/// Where a player stands on a ladder that was offered their run.
pub(super) struct Offered {
    tally: Tally,
    position: Position,
    improved: bool,
}

/// Offers a new run to each of its `boards`, and says what each made of it, by name.
pub(crate) fn rank(
    sql: &Sql,
    boards: Vec<StoredBoard>,
    run: &AcceptedRun,
) -> StoreResult<Vec<Placing>> {
    let place = |board: StoredBoard| {
        let (standing, reason) = match offer(sql, &board, run)? {
            Ok(offered) => (Some(offered.standing(sql)?), None),
            Err(exclusion) => (None, Some(exclusion.code().into())),
        };
        Ok(Placing { board: board.definition.name, standing, reason })
    };
    boards.into_iter().map(place).collect()
}

/// Whether a run that is not ranked yet would change its player's entry, to one within some
/// board's `hold_flagged_top` on a ladder of any level.
pub(crate) fn would_hold(
    sql: &Sql,
    boards: &[StoredBoard],
    run: &AcceptedRun,
) -> StoreResult<bool> {
    for board in boards {
        let Some(top) = board.definition.hold_flagged_top else { continue };
        let Ok(fit) = Fit::counting(board, run) else { continue };
        let alone = StoredEntry::of(&board.definition, run, &fit);
        for level in board.levels_up_to(fit.level) {
            let key = LadderKey::new(board, &fit.period, level);
            let rank = prospect(sql, board, key, run.player, &alone)?;
            if rank.is_some_and(|rank| rank <= top.into()) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// How many runs would count in a period, were they not waiting for review.
pub(crate) fn held_runs(sql: &Sql, board: &StoredBoard, period: &Period) -> StoreResult<usize> {
    let end = period.end.map_or(Millis::MAX, |end| end.as_millisecond());
    let mut held = runs::held_within(sql, &board.game, period.start.as_millisecond()..end)?;
    let wipes = Wipes::of(sql, board)?;
    held.retain(|run| !wipes.cover(run));
    let bars = held.iter().filter_map(|run| Fit::counting(board, run).err());
    Ok(bars.filter(|&bar| bar == Exclusion::RunHeld).count())
}

/// Tells of the board's own ladder, which is its lowest. A run must be offered only once.
pub(super) fn offer(
    sql: &Sql,
    board: &StoredBoard,
    run: &AcceptedRun,
) -> StoreResult<Result<Offered, Exclusion>> {
    let fit = match Fit::counting(board, run) {
        Ok(fit) => fit,
        Err(exclusion) => return Ok(Err(exclusion)),
    };
    let alone = StoredEntry::of(&board.definition, run, &fit);
    let mut lowest = None;
    for level in board.levels_up_to(fit.level) {
        let key = LadderKey::new(board, &fit.period, level);
        lowest.get_or_insert(offer_to_ladder(sql, board, key, run.player, &alone)?);
    }
    Ok(lowest.ok_or(Exclusion::LevelTooLow))
}

fn offer_to_ladder(
    sql: &Sql,
    board: &StoredBoard,
    key: LadderKey,
    player: PlayerId,
    alone: &StoredEntry,
) -> StoreResult<Offered> {
    let (mut tally, old) = match key.tally_with_entry(sql, player)? {
        Some(found) => found,
        None => (key.make(sql, board)?, None),
    };
    let new = old.as_ref().map_or_else(|| alone.clone(), |old| old.with(alone, &board.definition));
    let improved = old.as_ref() != Some(&new);
    if improved {
        tally.replace(sql, player, old.as_ref(), Some(&new))?;
    }
    Ok(Offered { tally, position: new.position, improved })
}

/// The rank that a run would give its player, if it changed their entry.
fn prospect(
    sql: &Sql,
    board: &StoredBoard,
    key: LadderKey,
    player: PlayerId,
    alone: &StoredEntry,
) -> StoreResult<Option<u64>> {
    let Some((tally, old)) = key.tally_with_entry(sql, player)? else { return Ok(Some(1)) };
    let Some(old) = old else { return tally.rank_of(sql, &alone.position).map(Some) };
    let new = old.with(alone, &board.definition);
    let behind_itself = u64::from(old.position.keys() < new.position.keys());
    let rank = tally.rank_of(sql, &new.position)?.saturating_sub(behind_itself);
    Ok((new != old).then_some(rank))
}

impl Offered {
    fn standing(self, sql: &Sql) -> StoreResult<Standing> {
        let Self { tally, position, improved } = self;
        Ok(Standing { rank: tally.rank_of(sql, &position)?, improved })
    }
}
