//! A ladder's tally: a counted B-tree that says how many entries are ahead of any position.
//!
//! The entries stay in their own table. The tree cuts their order into *buckets* of neighbours,
//! and holds only where each begins and how many it has. So a rank is a walk down a few rows, and
//! a count within one bucket. The root is in the ladder's row, and every other node is a row.

mod balance;
mod node;
mod recount;

pub(super) use node::Node;

use super::{ladder::Ladder, position::Position};
use crate::store::{Row, Sql, StoreError, StoreResult};

pub(super) struct Tally {
    pub ladder: Ladder,
    root: Node,
}

impl Tally {
    pub fn new(ladder: Ladder, root: Node) -> Self {
        Self { ladder, root }
    }

    /// Reads a ladder's `id, root`.
    pub fn take(row: &mut Row) -> StoreResult<Self> {
        Ok(Self { ladder: Ladder(row.take()?), root: Node::parse(row.take()?)? })
    }

    pub fn read(sql: &Sql, ladder: Ladder) -> StoreResult<Self> {
        let root = sql.value("SELECT root FROM ladders WHERE id = $1", &[&ladder.0])?;
        Ok(Self { ladder, root: Node::parse(root)? })
    }

    /// Writes the root, which [`count`](Self::count) leaves in memory.
    pub fn save(&self, sql: &Sql) -> StoreResult<()> {
        let query = "UPDATE ladders SET changes = changes + 1, total = $2, root = $3 WHERE id = $1";
        sql.run(query, &[&self.ladder.0, &self.root.total(), &self.root.bytes()])
    }

    pub fn total(&self) -> u64 {
        self.root.total().unsigned_abs()
    }

    /// Ties share a rank.
    pub fn rank_of(&self, sql: &Sql, position: &Position) -> StoreResult<u64> {
        Ok(self.ahead_of(sql, position.keys())? + 1)
    }

    /// How many entries have a position below `bound`.
    pub fn ahead_of(&self, sql: &Sql, bound: &[u8]) -> StoreResult<u64> {
        self.ahead_within(sql, &self.root, bound).map(i64::unsigned_abs)
    }

    fn ahead_within(&self, sql: &Sql, node: &Node, bound: &[u8]) -> StoreResult<i64> {
        let at = node.find(bound);
        let within = if node.has_buckets() {
            sql.value(
                "SELECT count(*) FROM entries
                 WHERE ladder_id = $1 AND position >= $2 AND position < $3",
                &[&self.ladder.0, &node.child(at).from, &bound],
            )?
        } else {
            self.ahead_within(sql, &self.ladder.load_child(sql, node, at)?, bound)?
        };
        Ok(node.total_before(at) + within)
    }
}

impl Ladder {
    fn load_child(self, sql: &Sql, parent: &Node, at: usize) -> StoreResult<Node> {
        let query = "SELECT node FROM tally_nodes WHERE id = $1 AND ladder_id = $2";
        let child = Node::parse(sql.value(query, &[&parent.child(at).row, &self.0])?)?;
        if child.is_just_below(parent) { Ok(child) } else { Err(damaged()) }
    }

    fn insert_node(self, sql: &Sql, node: &Node) -> StoreResult<i64> {
        let query = "INSERT INTO tally_nodes (ladder_id, node) VALUES ($1, $2) RETURNING id";
        sql.value(query, &[&self.0, &node.bytes()])
    }

    /// The position so many entries on from the first that is not below `from`.
    fn position_after(self, sql: &Sql, from: &[u8], entries: i64) -> StoreResult<Vec<u8>> {
        let position: Vec<u8> = sql.value(
            "SELECT position FROM entries WHERE ladder_id = $1 AND position >= $2
             ORDER BY position LIMIT 1 OFFSET $3",
            &[&self.0, &from, &entries],
        )?;
        if position.len() == from.len() { Ok(position) } else { Err(damaged()) }
    }
}

fn damaged() -> StoreError {
    StoreError::new("a ladder's tally is damaged, or of a newer format")
}
