//! Putting a run on its game's boards.

use reprise_protocol::Placing;
use reprise_replay::manifest::{Exclusion, Period};

use super::{
    StoredBoard,
    fit::Fit,
    ladder::LadderKey,
    offers::{self, Offer},
    wipes::Wipes,
};
use crate::{
    config::Millis,
    runs::{self, AcceptedRun},
    store::{Sql, StoreResult},
};

/// Offers new runs to their `boards`, and says for each what those made of it, by name. No two may
/// be one player's. The ranks are those that hold once all are in.
pub(crate) fn rank(
    sql: &Sql,
    boards: &[StoredBoard],
    runs: &[AcceptedRun],
) -> StoreResult<Vec<Vec<Placing>>> {
    let offer_to_each = |run| boards.iter().map(|board| Offer::new(board, run)).collect();
    let offers: Vec<Vec<_>> = runs.iter().map(offer_to_each).collect();
    let counting: Vec<_> = offers.iter().flatten().flatten().collect();
    let mut standings = offers::take(sql, &counting)?.standings()?.into_iter();
    let mut placing = |(board, offer): (&StoredBoard, &Result<Offer, Exclusion>)| Placing {
        board: board.definition.name.clone(),
        standing: offer.as_ref().ok().and_then(|_| standings.next()),
        reason: offer.as_ref().err().map(|exclusion| exclusion.code().into()),
    };
    Ok(offers.iter().map(|offers| boards.iter().zip(offers).map(&mut placing).collect()).collect())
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
        let Ok(offer) = Offer::new(board, run) else { continue };
        for &key in &offer.keys {
            let rank = prospect(sql, &offer, key)?;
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

/// The rank that a run would give its player, if it changed their entry.
fn prospect(sql: &Sql, offer: &Offer, key: LadderKey) -> StoreResult<Option<u64>> {
    let Offer { board, player, ref alone, .. } = *offer;
    let Some((tally, old)) = key.tally_with_entry(sql, player)? else { return Ok(Some(1)) };
    let Some(old) = old else { return tally.rank_of(sql, &alone.position).map(Some) };
    let new = old.with(alone, &board.definition);
    let behind_itself = u64::from(old.position.keys() < new.position.keys());
    let rank = tally.rank_of(sql, &new.position)?.saturating_sub(behind_itself);
    Ok((new != old).then_some(rank))
}
