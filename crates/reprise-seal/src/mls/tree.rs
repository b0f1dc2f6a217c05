//! What RFC 9420 asks of a group's tree, and the library does not check.

use core::time::Duration;

use mls_rs::group::{ExportedTree, LeafNode, LeafNodeSource, Node};

use crate::{Refusal, Time};

/// Section 7.2 asks for a bound. OpenMLS makes packages for 84 days.
const MAX_LIFETIME: Duration = Duration::from_hours(90 * 24);

pub(super) fn lives_too_long(leaf: &LeafNode) -> bool {
    let LeafNodeSource::KeyPackage(lifetime) = &leaf.leaf_node_source else { return false };
    Time::of(lifetime.not_after).since(Time::of(lifetime.not_before)) > MAX_LIFETIME
}

/// No leaf lives too long, and no two nodes share a key (sections 12.4.2 and 12.4.3.1).
pub(super) fn check(tree: &ExportedTree) -> Result<(), Refusal> {
    let mut nodes = tree.nodes().iter().flatten();
    while let Some(node) = nodes.next() {
        if matches!(node, Node::Leaf(leaf) if lives_too_long(leaf))
            || nodes.clone().any(|later| later.public_key() == node.public_key())
        {
            return Err(Refusal::Invalid);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tree_in_which_two_parents_share_a_key_is_refused() {
        let with_keys = |one, other| {
            let (blank, parent) = ([0], |key| [1, 2, 1, key, 0, 0]);
            let nodes = [&blank[..], &parent(one), &blank, &parent(other)].concat();
            let tree = ExportedTree::from_bytes(&[&[nodes.len() as u8], &nodes[..]].concat());
            check(&tree.expect("it is well formed"))
        };
        assert_eq!((with_keys(7, 8), with_keys(7, 7)), (Ok(()), Err(Refusal::Invalid)));
    }
}
