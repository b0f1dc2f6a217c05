//! Changing the entries that some runs bear on, all at once.

use std::collections::{BTreeMap, BTreeSet};

use reprise_protocol::Standing;
use reprise_replay::manifest::Exclusion;

use super::{
    StoredBoard,
    entry::{Place, StoredEntry},
    fit::Fit,
    ladder::{Ladder, LadderKey},
    position::Position,
    tally::Draft,
};
use crate::{
    players::PlayerId,
    runs::AcceptedRun,
    store::{Sql, StoreResult},
};

/// A run that counts on a board.
pub(super) struct Offer<'a> {
    pub board: &'a StoredBoard,
    pub player: PlayerId,
    /// The entry that it would make by itself.
    pub alone: StoredEntry,
    /// One for each level that it has reached. The first is the board's own.
    pub keys: Vec<LadderKey>,
}

impl<'a> Offer<'a> {
    pub fn new(board: &'a StoredBoard, run: &AcceptedRun) -> Result<Self, Exclusion> {
        let fit = Fit::counting(board, run)?;
        let key = |level| LadderKey::new(board, &fit.period, level);
        let keys: Vec<_> = board.levels_up_to(fit.level).map(key).collect();
        if keys.is_empty() {
            return Err(Exclusion::LevelTooLow);
        }
        Ok(Self {
            board,
            player: run.player,
            alone: StoredEntry::of(&board.definition, run, &fit),
            keys,
        })
    }
}

/// What became of some offers.
pub(super) struct Taken<'a> {
    draft: Draft<'a>,
    /// For each, its player's entry on the board's own ladder, and whether it changed that.
    outcomes: Vec<(Ladder, Position, bool)>,
}

/// A run must be offered to a board only once.
pub(super) fn take<'a>(sql: &'a Sql, offers: &[&Offer]) -> StoreResult<Taken<'a>> {
    let boards = offers.iter().flat_map(|offer| offer.keys.iter().map(|&key| (key, offer.board)));
    let tallies = LadderKey::find_or_make_each(sql, &boards.collect())?;
    let ladders: BTreeMap<_, _> = tallies.iter().map(|(&key, tally)| (key, tally.ladder)).collect();
    let places_of = |offer: &Offer| -> Vec<_> {
        offer.keys.iter().map(|key| (ladders[key], offer.player)).collect()
    };
    let places: BTreeSet<_> = offers.iter().flat_map(|offer| places_of(offer)).collect();
    let mut entries = StoredEntry::find_each(sql, &places)?;

    let (mut changes, mut outcomes) = (Vec::new(), Vec::new());
    for offer in offers {
        for (nth, place) in places_of(offer).into_iter().enumerate() {
            let new = offer.alone.added_to(entries.get(&place), &offer.board.definition);
            let old = entries.insert(place, new.clone());
            let improved = old.as_ref() != Some(&new);
            outcomes.extend((nth == 0).then(|| (place.0, new.position.clone(), improved)));
            changes.extend(improved.then_some(Change { place, old, new }));
        }
    }

    let mut draft = Draft::of(sql, tallies.into_values());
    draft.read_ahead(&changes.iter().flat_map(Change::ways).collect::<Vec<_>>())?;
    for Change { place: (ladder, player), old, new } in &changes {
        draft.replace(*ladder, *player, old.as_ref(), Some(new))?;
    }
    draft.save()?;
    Ok(Taken { draft, outcomes })
}

impl Taken<'_> {
    /// Where each offer's player stands after all of them, if none had two on one board.
    pub fn standings(mut self) -> StoreResult<Vec<Standing>> {
        let places = self.outcomes.iter().map(|(ladder, position, _)| (*ladder, position));
        let ranks = self.draft.ranks_of(&places.collect::<Vec<_>>())?;
        let standing = |(rank, (_, _, improved))| Standing { rank, improved };
        Ok(ranks.into_iter().zip(self.outcomes).map(standing).collect())
    }
}

struct Change {
    place: Place,
    old: Option<StoredEntry>,
    new: StoredEntry,
}

impl Change {
    fn ways(&self) -> impl Iterator<Item = (Ladder, &[u8])> {
        self.old.iter().chain([&self.new]).map(|entry| (self.place.0, &entry.position.0[..]))
    }
}
