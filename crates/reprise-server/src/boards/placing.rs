//! Putting a run on its game's boards.

use reprise_protocol::{Placing, Standing};
use reprise_replay::manifest::{Exclusion, Period};

use super::{
    StoredBoard,
    definitions::offered,
    entry::StoredEntry,
    fit::Fit,
    ladder::{Ladder, LadderKey},
    position::Position,
    tally::Tally,
    wipes::Wipes,
};
use crate::{
    config::Millis,
    players::PlayerId,
    runs::{self, AcceptedRun},
    store::{Sql, StoreResult},
};

/// Where a player stands on a ladder that was offered their run.
pub(super) enum Offered {
    Moved(Tally, Position),
    Stayed(Ladder, Position),
}

/// Offers a new run to each of its game's boards, and says what each made of it, by name.
pub(crate) fn rank(sql: &Sql, run: &AcceptedRun) -> StoreResult<Vec<Placing>> {
    let place = |board: StoredBoard| {
        let (standing, reason) = match offer(sql, &board, run)? {
            Ok(offered) => (Some(offered.standing(sql)?), None),
            Err(exclusion) => (None, Some(exclusion.code().into())),
        };
        Ok(Placing { board: board.definition.name, standing, reason })
    };
    offered(sql, run)?.into_iter().map(place).collect()
}

/// Whether a run that is not ranked yet would change its player's entry, to one within some
/// board's `hold_flagged_top` on a ladder of any level.
pub(crate) fn would_hold(sql: &Sql, run: &AcceptedRun) -> StoreResult<bool> {
    for board in offered(sql, run)? {
        let Some(top) = board.definition.hold_flagged_top else { continue };
        let Ok(fit) = Fit::counting(&board, run) else { continue };
        let alone = StoredEntry::of(&board.definition, run, &fit);
        for level in board.levels_up_to(fit.level) {
            let key = LadderKey::new(&board, &fit.period, level);
            let rank = prospect(sql, &board, key, run.player, &alone)?;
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
    let Some((ladder, old)) = key.entry_of(sql, player)? else {
        let tally = key.find_or_make(sql, board)?.replace(sql, player, None, Some(alone))?;
        return Ok(Offered::Moved(tally, alone.position.clone()));
    };
    let new = old.with(alone, &board.definition);
    if new == old {
        return Ok(Offered::Stayed(ladder, old.position));
    }
    Ok(Offered::Moved(ladder.replace(sql, player, Some(&old), Some(&new))?, new.position))
}

/// The rank that a run would give its player, if it changed their entry.
fn prospect(
    sql: &Sql,
    board: &StoredBoard,
    key: LadderKey,
    player: PlayerId,
    alone: &StoredEntry,
) -> StoreResult<Option<u64>> {
    let Some(tally) = key.tally(sql)? else { return Ok(Some(1)) };
    let Some((_, old)) = key.entry_of(sql, player)? else {
        return tally.rank_of(sql, &alone.position).map(Some);
    };
    let new = old.with(alone, &board.definition);
    let behind_itself = u64::from(old.position.keys() < new.position.keys());
    let rank = tally.rank_of(sql, &new.position)?.saturating_sub(behind_itself);
    Ok((new != old).then_some(rank))
}

impl Offered {
    fn standing(self, sql: &Sql) -> StoreResult<Standing> {
        let (tally, position, improved) = match self {
            Self::Moved(tally, position) => (tally, position, true),
            Self::Stayed(ladder, position) => (Tally::read(sql, ladder)?, position, false),
        };
        Ok(Standing { rank: tally.rank_of(sql, &position)?, improved })
    }
}
