//! Changes to ladders that are gathered in memory, so that many cost as few statements as one.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
};

use super::{Bucket, COUNT_BETWEEN, NODE, Node, Tally, damaged};
use crate::{
    boards::{
        entry::{Place, StoredEntry},
        ladder::Ladder,
        position::Position,
    },
    players::PlayerId,
    store::{Sql, StoreResult, params},
};

type NodeKey = (Ladder, i64);

/// Nothing else may change its ladders while it lasts, and it must be [saved](Self::save).
pub(in crate::boards) struct Draft<'a> {
    pub(super) sql: &'a Sql,
    roots: BTreeMap<Ladder, Node>,
    nodes: BTreeMap<NodeKey, Node>,
    changed_roots: BTreeSet<Ladder>,
    changed_nodes: BTreeSet<NodeKey>,
    changed_entries: BTreeMap<Place, Option<StoredEntry>>,
}

impl<'a> Draft<'a> {
    /// A draft of these ladders, and of no others.
    pub fn of(sql: &'a Sql, tallies: impl IntoIterator<Item = Tally>) -> Self {
        let roots = tallies.into_iter().map(|tally| (tally.ladder, tally.root)).collect();
        let (nodes, changed_roots, changed_nodes, changed_entries) = Default::default();
        Self { sql, roots, nodes, changed_roots, changed_nodes, changed_entries }
    }

    /// Reads the nodes on the way to each position, with one statement for each height.
    pub fn read_ahead(&mut self, ways: &[(Ladder, &[u8])]) -> StoreResult<()> {
        loop {
            let missing = ways.iter().filter_map(|&(ladder, to)| self.first_missing(ladder, to));
            let missing: BTreeSet<_> = missing.collect();
            if missing.is_empty() {
                return Ok(());
            }
            let each = missing.iter().map(|(ladder, row)| params(&[row, &ladder.0]));
            let found = self.sql.optional_each(NODE, each, |row| Node::parse(row.take()?))?;
            for (key, node) in missing.into_iter().zip(found) {
                self.nodes.insert(key, node.ok_or_else(damaged)?);
            }
        }
    }

    fn first_missing(&self, ladder: Ladder, position: &[u8]) -> Option<NodeKey> {
        let mut node = &self.roots[&ladder];
        for _ in 0..node.height() {
            let key = (ladder, node.child(node.find(position)).row);
            let Some(child) = self.nodes.get(&key) else { return Some(key) };
            node = child;
        }
        None
    }

    /// Changes a player's entry and the counts together.
    pub fn replace(
        &mut self,
        ladder: Ladder,
        player: PlayerId,
        old: Option<&StoredEntry>,
        new: Option<&StoredEntry>,
    ) -> StoreResult<()> {
        let mut root = self.roots[&ladder].clone();
        if let Some(old) = old {
            self.changed_entries.insert((ladder, player), None);
            self.count(ladder, &mut root, &old.position, -1)?;
        }
        if let Some(new) = new {
            self.changed_entries.insert((ladder, player), Some(new.clone()));
            self.count(ladder, &mut root, &new.position, 1)?;
        }
        self.set_root(ladder, root);
        Ok(())
    }

    pub fn save(&mut self) -> StoreResult<()> {
        self.save_entries()?;
        let nodes = mem::take(&mut self.changed_nodes).into_iter();
        self.sql.run_each(
            "UPDATE tally_nodes SET node = $2 WHERE id = $1",
            nodes.map(|key @ (_, row)| params(&[&row, &self.nodes[&key].bytes()])),
        )?;
        let roots = mem::take(&mut self.changed_roots).into_iter().map(|it| (it, &self.roots[&it]));
        self.sql.run_each(
            "UPDATE ladders SET changes = changes + 1, total = $2, root = $3 WHERE id = $1",
            roots.map(|(ladder, root)| params(&[&ladder.0, &root.total(), &root.bytes()])),
        )
    }

    /// As [`Tally::rank_of`] would give them. The draft must have been saved.
    pub fn ranks_of(&mut self, places: &[(Ladder, &Position)]) -> StoreResult<Vec<u64>> {
        let ways: Vec<_> = places.iter().map(|&(ladder, place)| (ladder, place.keys())).collect();
        self.read_ahead(&ways)?;
        let bucket = |&(ladder, bound): &(Ladder, &[u8])| {
            Bucket::of(bound, &self.roots[&ladder], &|parent, at| self.child(ladder, parent, at))
        };
        let buckets = ways.iter().map(bucket).collect::<StoreResult<Vec<_>>>()?;
        let each = ways.iter().zip(&buckets);
        let each = each.map(|((ladder, bound), bucket)| params(&[&ladder.0, &bucket.from, bound]));
        let within = self.sql.value_each::<i64>(COUNT_BETWEEN, each)?;
        let rank = |(bucket, within): (&Bucket, i64)| (bucket.ahead + within).unsigned_abs() + 1;
        Ok(buckets.iter().zip(within).map(rank).collect())
    }

    /// It must come before the entries' table is read.
    pub(super) fn save_entries(&mut self) -> StoreResult<()> {
        let changed = mem::take(&mut self.changed_entries);
        for ((ladder, player), _) in changed.iter().filter(|(_, new)| new.is_none()) {
            StoredEntry::delete(self.sql, *ladder, *player)?;
        }
        let kept = changed.iter().filter_map(|(&place, new)| Some((place, new.as_ref()?)));
        StoredEntry::put_each(self.sql, kept)
    }

    pub(super) fn set_root(&mut self, ladder: Ladder, root: Node) {
        self.roots.insert(ladder, root);
        self.changed_roots.insert(ladder);
    }

    pub(super) fn child(&self, ladder: Ladder, parent: &Node, at: usize) -> StoreResult<Node> {
        match self.nodes.get(&(ladder, parent.child(at).row)) {
            Some(child) => child.clone().just_below(parent),
            None => ladder.load_child(self.sql, parent, at),
        }
    }

    pub(super) fn set_node(&mut self, ladder: Ladder, row: i64, node: Node) {
        self.nodes.insert((ladder, row), node);
        self.changed_nodes.insert((ladder, row));
    }

    pub(super) fn delete_node(&mut self, ladder: Ladder, row: i64) -> StoreResult<()> {
        self.nodes.remove(&(ladder, row));
        self.changed_nodes.remove(&(ladder, row));
        self.sql.run("DELETE FROM tally_nodes WHERE id = $1", &[&row])
    }
}
