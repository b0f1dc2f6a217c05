//! A ladder's tally: a counted B-tree that says how many entries are ahead of any position.
//!
//! The entries stay in their own table. The tree cuts their order into *buckets* of neighbours,
//! and holds only where each begins and how many it has. So a rank is a walk down a few rows, and
//! a count within one bucket. The root is in the ladder's row, and every other node is a row.

mod balance;
mod draft;
mod node;
mod recount;

pub(super) use draft::Draft;
pub(super) use node::Node;

use super::{entry::StoredEntry, ladder::Ladder, position::Position};
use crate::{
    players::PlayerId,
    store::{Row, Sql, StoreError, StoreResult},
};

const NODE: &str = "SELECT node FROM tally_nodes WHERE id = $1 AND ladder_id = $2";
const COUNT_BETWEEN: &str =
    "SELECT count(*) FROM entries WHERE ladder_id = $1 AND position >= $2 AND position < $3";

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

    /// Changes one entry. A [`Draft`] changes many.
    pub fn replace(
        self,
        sql: &Sql,
        player: PlayerId,
        old: Option<&StoredEntry>,
        new: Option<&StoredEntry>,
    ) -> StoreResult<()> {
        let (ladder, mut draft) = (self.ladder, Draft::of(sql, [self]));
        draft.replace(ladder, player, old, new)?;
        draft.save()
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
        let child = |parent: &Node, at| self.ladder.load_child(sql, parent, at);
        let bucket = Bucket::of(bound, &self.root, &child)?;
        let within: i64 = sql.value(COUNT_BETWEEN, &[&self.ladder.0, &bucket.from, &bound])?;
        Ok((bucket.ahead + within).unsigned_abs())
    }
}

struct Bucket {
    from: Vec<u8>,
    /// The entries in the buckets before it.
    ahead: i64,
}

impl Bucket {
    /// The one below `node` that covers a position.
    fn of(
        position: &[u8],
        node: &Node,
        child: &impl Fn(&Node, usize) -> StoreResult<Node>,
    ) -> StoreResult<Self> {
        let at = node.find(position);
        let ahead = node.total_before(at);
        if node.has_buckets() {
            return Ok(Self { from: node.child(at).from.into(), ahead });
        }
        let below = Self::of(position, &child(node, at)?, child)?;
        Ok(Self { ahead: ahead + below.ahead, ..below })
    }
}

impl Ladder {
    fn load_child(self, sql: &Sql, parent: &Node, at: usize) -> StoreResult<Node> {
        Node::parse(sql.value(NODE, &[&parent.child(at).row, &self.0])?)?.just_below(parent)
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
