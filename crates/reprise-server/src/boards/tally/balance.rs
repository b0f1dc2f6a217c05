//! Counting an entry in or out. Whatever the order of changes, every bucket and every node below
//! the root stays between a quarter full and full, and all buckets are equally deep.

use super::{Draft, Node, node::Child};
use crate::{
    boards::{ladder::Ladder, position::Position},
    store::StoreResult,
};

impl Draft<'_> {
    /// Counts an entry that has just been put in (1) or taken out (-1).
    pub(super) fn count(
        &mut self,
        ladder: Ladder,
        root: &mut Node,
        position: &Position,
        change: i64,
    ) -> StoreResult<()> {
        self.count_below(ladder, root, position, change)?;
        if root.len() as i64 > root.fan_out() {
            let mut taller = root.empty_at(root.height() + 1);
            taller.push(root.as_child(ladder.insert_node(self.sql, root)?));
            self.keep_child(ladder, &mut taller, 0, root.clone())?;
            *root = taller;
        } else if root.len() == 1 && !root.has_buckets() {
            let only_child = self.child(ladder, root, 0)?;
            self.delete_node(ladder, root.child(0).row)?;
            *root = only_child;
        }
        Ok(())
    }

    /// Leaves all below `node` balanced and in the draft, and `node` itself to its parent.
    fn count_below(
        &mut self,
        ladder: Ladder,
        node: &mut Node,
        position: &Position,
        change: i64,
    ) -> StoreResult<()> {
        let mut at = node.find(&position.0);
        node.add(at, change);
        if node.has_buckets() {
            return self.mend_bucket(ladder, node, at);
        }
        let mut child = self.child(ladder, node, at)?;
        self.count_below(ladder, &mut child, position, change)?;
        if let Some(left) = pair_to_merge(node, at, child.len() as i64) {
            if left == at {
                child.append(&self.child(ladder, node, at + 1)?);
            } else {
                let mut before = self.child(ladder, node, left)?;
                before.append(&child);
                (child, at) = (before, left);
            }
            self.delete_node(ladder, node.child(left + 1).row)?;
            node.merge_children(left);
        }
        self.keep_child(ladder, node, at, child)
    }

    fn mend_bucket(&mut self, ladder: Ladder, node: &mut Node, mut at: usize) -> StoreResult<()> {
        if let Some(left) = pair_to_merge(node, at, node.child(at).count) {
            node.merge_children(left);
            at = left;
        }
        let Child { from, count, .. } = node.child(at);
        if count > node.fan_out() {
            self.save_entries()?;
            let middle = ladder.position_after(self.sql, from, count / 2)?;
            node.split_child(at, Child { from: &middle, count: count - count / 2, row: 0 });
        }
        Ok(())
    }

    /// Keeps it as two if it is too large.
    fn keep_child(
        &mut self,
        ladder: Ladder,
        parent: &mut Node,
        at: usize,
        mut child: Node,
    ) -> StoreResult<()> {
        if child.len() as i64 > child.fan_out() {
            let tail = child.split_off(child.len() / 2);
            parent.split_child(at, tail.as_child(ladder.insert_node(self.sql, &tail)?));
        }
        self.set_node(ladder, parent.child(at).row, child);
        Ok(())
    }
}

/// If the child `at` is too small at `size`: the first of the pair that it makes with a neighbour.
/// A quarter leaves room, so that one entry coming and going cannot split and merge by turns.
fn pair_to_merge(node: &Node, at: usize, size: i64) -> Option<usize> {
    let is_too_small = size < (node.fan_out() / 4).max(2);
    (is_too_small && node.len() > 1).then_some(at.saturating_sub(1))
}
