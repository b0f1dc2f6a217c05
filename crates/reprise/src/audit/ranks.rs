//! The order, the ranks and the total of a board that is read a page at a time. It does no I/O.
//!
//! A cursor names a position, so the order holds across pages whatever happens between them. But
//! entries may come and go above, so after a change ranks are counted from the next that is stated.

use std::cmp::Ordering;

use reprise_replay::manifest::{Board, Order};

use super::answers::Entry;
use crate::verify::Failure;

pub struct Ranks<'a> {
    board: &'a Board,
    last: Option<Entry>,
    /// How many entries are ahead of the next one, if that is known.
    ahead: Option<u64>,
    /// The rank of those that tie with the last one, if that is known.
    rank: Option<u64>,
}

impl<'a> Ranks<'a> {
    pub fn new(board: &'a Board) -> Self {
        Self { board, last: None, ahead: Some(0), rank: None }
    }

    pub fn board_changed(&mut self) {
        (self.ahead, self.rank) = (None, None);
    }

    pub fn check(&mut self, entry: &Entry) -> Vec<Failure> {
        let last = self.last.replace(entry.clone());
        let order = last.as_ref().map_or(Ordering::Less, |last| self.compare(last, entry));
        if order.is_ne() {
            let ahead = *self.ahead.get_or_insert(entry.rank.saturating_sub(1));
            self.rank = Some(ahead.saturating_add(1));
        }
        let rank = *self.rank.get_or_insert(entry.rank);
        self.ahead = self.ahead.map(|ahead| ahead.saturating_add(1));

        let mut faults = Vec::new();
        let arrival = last.map_or(Ordering::Less, |last| last.arrived_at.cmp(&entry.arrived_at));
        if order.then(arrival).is_gt() {
            faults.push(Failure::new("out_of_order", "it belongs above the entry before it"));
        }
        if entry.rank != rank {
            let detail = format!("its rank is {}, and its place makes it {rank}", entry.rank);
            faults.push(Failure::new("wrong_rank", detail));
        }
        faults
    }

    /// After the last entry.
    pub fn check_total(&self, stated: u64) -> Option<Failure> {
        let counted = self.ahead.filter(|&counted| counted != stated)?;
        let detail = format!("the board states {stated} entries, and lists {counted}");
        Some(Failure::new("wrong_total", detail))
    }

    /// `Less` is better.
    fn compare(&self, a: &Entry, b: &Entry) -> Ordering {
        let keys = self.board.keys().zip(a.values.iter().zip(&b.values));
        keys.fold(Ordering::Equal, |so_far, ((_, order), (a, b))| match order {
            Order::Asc => so_far.then(a.cmp(b)),
            Order::Desc => so_far.then(b.cmp(a)),
        })
    }
}
