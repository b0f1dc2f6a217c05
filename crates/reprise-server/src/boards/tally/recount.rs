//! Building a whole tally from its ladder's entries, in one pass.

use super::{Draft, Node, Tally, node::Child};
use crate::store::{Sql, StoreResult};

impl Tally {
    pub fn recount(self, sql: &Sql) -> StoreResult<()> {
        let ladder = self.ladder;
        sql.run("DELETE FROM tally_nodes WHERE ladder_id = $1", &[&ladder.0])?;
        let mut floor = self.all_buckets(sql)?;
        while floor.len() as i64 > floor.fan_out() {
            floor = self.store_floor(sql, &floor)?;
        }
        let mut draft = Draft::of(sql, [self]);
        draft.set_root(ladder, floor);
        draft.save()
    }

    fn all_buckets(&self, sql: &Sql) -> StoreResult<Node> {
        let query = "SELECT count(*) FROM entries WHERE ladder_id = $1";
        let mut counts = shares(sql.value(query, &[&self.ladder.0])?, &self.root).peekable();
        let (mut buckets, mut from) = (self.root.empty_at(0), self.root.child(0).from.to_vec());
        while let Some(count) = counts.next() {
            buckets.push(Child { from: &from, count, row: 0 });
            if counts.peek().is_some() {
                from = self.ladder.position_after(sql, &from, count)?;
            }
        }
        Ok(buckets)
    }

    /// Stores all the children of one height as nodes, and lists those.
    fn store_floor(&self, sql: &Sql, floor: &Node) -> StoreResult<Node> {
        let mut above = floor.empty_at(floor.height() + 1);
        let mut children = (0..floor.len()).map(|at| floor.child(at));
        for share in shares(floor.len() as i64, floor) {
            let mut node = floor.empty_at(floor.height());
            children.by_ref().take(share as usize).for_each(|child| node.push(child));
            above.push(node.as_child(self.ladder.insert_node(sql, &node)?));
        }
        Ok(above)
    }
}

/// Even shares of about three quarters of the fan-out, which is near where random changes lead.
fn shares(total: i64, like: &Node) -> impl Iterator<Item = i64> + use<> {
    let usual = like.fan_out() * 3 / 4;
    let parts = ((total + usual - 1) / usual).max(1);
    (0..parts).map(move |part| (total + part) / parts)
}
