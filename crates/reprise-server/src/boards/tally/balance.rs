//! Counting an entry in or out. Whatever the order of changes, every bucket and every node below
//! the root stays between a quarter full and full, and all buckets are equally deep.

use super::{Node, Tally, node::Child};
use crate::{
    boards::{ladder::Ladder, position::Position},
    store::{Sql, StoreResult},
};

impl Tally {
    /// Counts an entry that has just been inserted (1) or deleted (-1).
    pub fn count(&mut self, sql: &Sql, position: &Position, change: i64) -> StoreResult<()> {
        let Self { ladder, root } = self;
        count_below(sql, *ladder, root, position, change)?;
        if root.len() as i64 > root.fan_out() {
            let mut taller = root.empty_at(root.height() + 1);
            taller.push(root.as_child(ladder.insert_node(sql, root)?));
            store_child(sql, *ladder, &mut taller, 0, root)?;
            *root = taller;
        } else if root.len() == 1 && !root.has_buckets() {
            let only_child = ladder.load_child(sql, root, 0)?;
            delete_node(sql, root.child(0).row)?;
            *root = only_child;
        }
        Ok(())
    }
}

/// Leaves all below `node` balanced and stored, and `node` itself to its parent.
fn count_below(
    sql: &Sql,
    ladder: Ladder,
    node: &mut Node,
    position: &Position,
    change: i64,
) -> StoreResult<()> {
    let mut at = node.find(&position.0);
    node.add(at, change);
    if node.has_buckets() {
        return mend_bucket(sql, ladder, node, at);
    }
    let mut child = ladder.load_child(sql, node, at)?;
    count_below(sql, ladder, &mut child, position, change)?;
    if let Some(left) = pair_to_merge(node, at, child.len() as i64) {
        if left == at {
            child.append(&ladder.load_child(sql, node, at + 1)?);
        } else {
            let mut before = ladder.load_child(sql, node, left)?;
            before.append(&child);
            (child, at) = (before, left);
        }
        delete_node(sql, node.child(left + 1).row)?;
        node.merge_children(left);
    }
    store_child(sql, ladder, node, at, &mut child)
}

fn mend_bucket(sql: &Sql, ladder: Ladder, node: &mut Node, mut at: usize) -> StoreResult<()> {
    if let Some(left) = pair_to_merge(node, at, node.child(at).count) {
        node.merge_children(left);
        at = left;
    }
    let Child { from, count, .. } = node.child(at);
    if count > node.fan_out() {
        let middle = ladder.position_after(sql, from, count / 2)?;
        node.split_child(at, Child { from: &middle, count: count - count / 2, row: 0 });
    }
    Ok(())
}

/// If the child `at` is too small at `size`: the first of the pair that it makes with a neighbour.
/// A quarter leaves room, so that one entry coming and going cannot split and merge by turns.
fn pair_to_merge(node: &Node, at: usize, size: i64) -> Option<usize> {
    let is_too_small = size < (node.fan_out() / 4).max(2);
    (is_too_small && node.len() > 1).then_some(at.saturating_sub(1))
}

/// Stores it as two if it is too large.
fn store_child(
    sql: &Sql,
    ladder: Ladder,
    parent: &mut Node,
    at: usize,
    child: &mut Node,
) -> StoreResult<()> {
    if child.len() as i64 > child.fan_out() {
        let tail = child.split_off(child.len() / 2);
        parent.split_child(at, tail.as_child(ladder.insert_node(sql, &tail)?));
    }
    let query = "UPDATE tally_nodes SET node = $2 WHERE id = $1";
    sql.run(query, &[&parent.child(at).row, &child.bytes()])
}

fn delete_node(sql: &Sql, row: i64) -> StoreResult<()> {
    sql.run("DELETE FROM tally_nodes WHERE id = $1", &[&row])
}
