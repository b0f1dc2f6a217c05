//! A node of a tally, worked on in the bytes that it is stored as:
//!
//! ```text
//! format, height, width, fan-out     a byte each
//! from, count, row                   for each child: `width` bytes, and two little-endian i64s
//! ```

use super::damaged;
use crate::store::StoreResult;

const FORMAT: u8 = 1;
const HEIGHT: usize = 1;
const WIDTH: usize = 2;
const FAN_OUT: usize = 3;
const HEAD_BYTES: usize = 4;
const WORD: usize = size_of::<i64>();

/// The children of a node of height 0 are buckets, and those of any other are nodes.
#[derive(Clone)]
pub(in crate::boards) struct Node(Vec<u8>);

#[derive(Clone, Copy)]
pub(super) struct Child<'a> {
    /// It covers the positions from this one to the next child's.
    pub from: &'a [u8],
    /// The entries that it covers.
    pub count: i64,
    /// Its id in `tally_nodes`, or 0 for a bucket.
    pub row: i64,
}

impl Node {
    /// One empty bucket that covers every position.
    pub fn first_root(width: usize, fan_out: u32) -> Self {
        let mut root = Self(vec![FORMAT, 0, width as u8, fan_out as u8]);
        root.push(Child { from: &vec![0; width], count: 0, row: 0 });
        root
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub(super) fn parse(bytes: Vec<u8>) -> StoreResult<Self> {
        let node = Self(bytes);
        let is_whole = matches!(node.0[..], [FORMAT, _, _, 4..=u8::MAX, _, ..])
            && (node.0.len() - HEAD_BYTES).is_multiple_of(node.stride());
        if is_whole { Ok(node) } else { Err(damaged()) }
    }

    /// A node of the same tally, with no children yet.
    pub(super) fn empty_at(&self, height: u8) -> Self {
        Self(vec![FORMAT, height, self.0[WIDTH], self.0[FAN_OUT]])
    }

    pub(super) fn height(&self) -> u8 {
        self.0[HEIGHT]
    }

    pub(super) fn has_buckets(&self) -> bool {
        self.height() == 0
    }

    /// Itself, if it can be a child of `parent`.
    pub(super) fn just_below(self, parent: &Self) -> StoreResult<Self> {
        let is_one_lower = parent.height().checked_sub(1) == Some(self.height());
        if is_one_lower && self.width() == parent.width() { Ok(self) } else { Err(damaged()) }
    }

    /// The most children that a node keeps, and the most entries that a bucket does.
    pub(super) fn fan_out(&self) -> i64 {
        self.0[FAN_OUT].into()
    }

    pub(super) fn len(&self) -> usize {
        (self.0.len() - HEAD_BYTES) / self.stride()
    }

    pub(super) fn child(&self, at: usize) -> Child<'_> {
        let (from, numbers) = self.0[self.offset(at)..].split_at(self.width());
        let (words, _) = numbers.as_chunks();
        Child { from, count: i64::from_le_bytes(words[0]), row: i64::from_le_bytes(words[1]) }
    }

    /// The child that covers `position`.
    pub(super) fn find(&self, position: &[u8]) -> usize {
        let (mut low, mut high) = (0, self.len());
        while high - low > 1 {
            let middle = low.midpoint(high);
            *(if self.child(middle).from <= position { &mut low } else { &mut high }) = middle;
        }
        low
    }

    pub(super) fn total_before(&self, at: usize) -> i64 {
        (0..at).map(|at| self.child(at).count).sum()
    }

    pub(super) fn total(&self) -> i64 {
        self.total_before(self.len())
    }

    /// How its parent lists it, if it is stored as `row`.
    pub(super) fn as_child(&self, row: i64) -> Child<'_> {
        Child { from: self.child(0).from, count: self.total(), row }
    }

    pub(super) fn add(&mut self, at: usize, entries: i64) {
        let (count, start) = (self.child(at).count + entries, self.offset(at) + self.width());
        self.0[start..start + WORD].copy_from_slice(&count.to_le_bytes());
    }

    pub(super) fn push(&mut self, child: Child) {
        self.0.extend([child.from, &child.count.to_le_bytes(), &child.row.to_le_bytes()].concat());
    }

    /// Lists `tail` after the child `at`, whose last entries it takes over.
    pub(super) fn split_child(&mut self, at: usize, tail: Child) {
        self.add(at, -tail.count);
        let rest = self.split_off(at + 1);
        self.push(tail);
        self.append(&rest);
    }

    /// Gives the child `at` the next one's entries, and takes that off the list.
    pub(super) fn merge_children(&mut self, at: usize) {
        self.add(at, self.child(at + 1).count);
        let next = self.offset(at + 1)..self.offset(at + 2);
        self.0.drain(next);
    }

    /// Moves the children from `at` on to a new node.
    pub(super) fn split_off(&mut self, at: usize) -> Self {
        let (mut tail, start) = (self.empty_at(self.height()), self.offset(at));
        tail.0.extend(self.0.drain(start..));
        tail
    }

    pub(super) fn append(&mut self, next: &Self) {
        self.0.extend(&next.0[HEAD_BYTES..]);
    }

    fn width(&self) -> usize {
        self.0[WIDTH].into()
    }

    fn stride(&self) -> usize {
        self.width() + 2 * WORD
    }

    fn offset(&self, at: usize) -> usize {
        HEAD_BYTES + at * self.stride()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whatever_is_taken_for_a_node_can_be_searched() {
        let mut valid = Node::first_root(24, 4);
        valid.push(Child { from: &[7; 24], count: 3, row: 9 });
        let taken: Vec<_> = mutants::of(valid.bytes(), 5_000).flat_map(Node::parse).collect();
        assert!(!taken.is_empty());
        for node in taken {
            for position in [&[][..], &[7; 24], &[u8::MAX; 300]] {
                let at = node.find(position);
                assert!(at == 0 || node.child(at).from <= position);
                assert_eq!(node.child(at).from.len(), node.width());
            }
        }
    }
}
